// The open calls of one kind that last: streams, or watches.
#pragma once

#include <memory>
#include <mutex>
#include <unordered_set>
#include <utility>
#include <vector>

#include "absl/status/status.h"

namespace sinew {

// Any thread may use it.
template <typename Call>
class CallSet {
 public:
  absl::Status Add(std::shared_ptr<Call> call) {
    const std::lock_guard lock(mutex_);
    if (refusal_.ok()) calls_.insert(std::move(call));
    return refusal_;
  }

  void Remove(const std::shared_ptr<Call>& call) {
    const std::lock_guard lock(mutex_);
    calls_.erase(call);
  }

  // From now on, Add gives `reason`.
  void Refuse(absl::Status reason) {
    const std::lock_guard lock(mutex_);
    refusal_ = std::move(reason);
  }

  // Ends them all, and admits no more.
  void Close(const absl::Status& reason) {
    Refuse(reason);
    for (const std::shared_ptr<Call>& call : All()) call->End(reason);
  }

  // A copy, because a call may remove itself at any time.
  std::vector<std::shared_ptr<Call>> All() const {
    const std::lock_guard lock(mutex_);
    return {calls_.begin(), calls_.end()};
  }

  size_t size() const {
    const std::lock_guard lock(mutex_);
    return calls_.size();
  }

 private:
  mutable std::mutex mutex_;
  absl::Status refusal_;
  std::unordered_set<std::shared_ptr<Call>> calls_;
};

}  // namespace sinew

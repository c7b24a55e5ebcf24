// A server's open streams.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_set>
#include <vector>

#include "absl/status/status.h"
#include "server/runtime.h"

namespace sinew {

class StreamCall;

// Counts them, since gRPC's own limit makes calls wait in silence, and cancels those that stall.
class StreamSet {
 public:
  explicit StreamSet(Runtime runtime);
  ~StreamSet();

  absl::Status Add(std::shared_ptr<StreamCall> stream);
  void Remove(const std::shared_ptr<StreamCall>& stream);
  // Ends them all, and admits no more.
  void Close();

 private:
  std::vector<std::shared_ptr<StreamCall>> Streams() const;
  void WatchForStalls();

  const Runtime runtime_;
  mutable std::mutex mutex_;
  std::condition_variable closing_;
  bool closed_ = false;
  std::unordered_set<std::shared_ptr<StreamCall>> streams_;
  std::thread watcher_;
};

}  // namespace sinew

#include "server/calls/stream_errors.h"

#include <algorithm>

#include "server/transport/header.h"

namespace sinew {
namespace {

constexpr size_t kErrorsKeptPerTenant = 256;
constexpr size_t kStreamNameBytes = 64;  // The rest of a longer name is ignored.

}  // namespace

void StreamErrors::Keep(const grpc::CallbackServerContext& call, const TenantQuota& quota,
                        const grpc::Status& end) {
  const absl::string_view name = Header(call, "sinew-stream").value_or("");
  // A cancelled stream has nobody left to ask.
  if (name.empty() || end.ok() || end.error_code() == grpc::CANCELLED) return;
  const std::lock_guard lock(mutex_);
  std::deque<Entry>& errors = errors_[&quota];
  errors.push_front({std::string(name.substr(0, kStreamNameBytes)), end});
  if (errors.size() > kErrorsKeptPerTenant) errors.pop_back();
}

std::optional<grpc::Status> StreamErrors::Recall(const grpc::CallbackServerContext& call,
                                                 const TenantQuota& quota) const {
  const std::optional<absl::string_view> name = Header(call, "sinew-recall");
  if (!name) return std::nullopt;
  const std::lock_guard lock(mutex_);
  const auto errors = errors_.find(&quota);
  if (errors == errors_.end()) return grpc::Status::OK;
  const auto found = std::ranges::find(
      errors->second, std::string(name->substr(0, kStreamNameBytes)), &Entry::name);
  return found == errors->second.end() ? grpc::Status::OK : found->status;
}

}  // namespace sinew

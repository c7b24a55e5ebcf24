// Why the latest streams ended. HAProxy resets a stream as it passes on the error, and clients on
// gRPC's C core then see only the reset. They can ask here.
#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/status.h>

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "server/admission/quota.h"

namespace sinew {

// Any thread may use it.
class StreamErrors {
 public:
  // Keeps `end` if it is an error, and the call named itself in the header `sinew-stream`.
  void Keep(const grpc::CallbackServerContext& call, const TenantQuota& quota,
            const grpc::Status& end);
  // The end of the stream that the call names in `sinew-recall`, or OK if none is kept. Nothing if
  // it has no such header.
  std::optional<grpc::Status> Recall(const grpc::CallbackServerContext& call,
                                     const TenantQuota& quota) const;

 private:
  struct Entry {
    std::string name;
    grpc::Status status;
  };

  mutable std::mutex mutex_;
  std::map<const TenantQuota*, std::deque<Entry>> errors_;  // The latest first.
};

}  // namespace sinew

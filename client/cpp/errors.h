// What errors mean for a scene. It is private to the library.
#pragma once

#include <grpcpp/support/status.h>

#include <chrono>

#include "sinew/client/errors.h"

namespace sinew {

// It keeps the details.
absl::Status FromGrpc(const grpc::Status& status);

namespace client_internal {

// Whether the network or the server caused `failure`, so that another attempt may succeed.
bool IsTransient(const absl::Status& failure);
// Any other limit that ends a stream is the tick's own fault, and would on every server.
bool IsFull(const absl::Status& failure);
// Another writer has the scene, or it was deleted.
bool HasEndedElsewhere(const absl::Status& failure);
// A stream ended so, and its server gave no reason.
bool IsStallOrCrash(const absl::Status& failure);

absl::Status Silence(std::chrono::milliseconds patience);
absl::Status NotAFrame();

}  // namespace client_internal
}  // namespace sinew

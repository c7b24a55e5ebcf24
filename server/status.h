// Errors on their way out.
#pragma once

#include <grpcpp/support/status.h>

#include <cstdint>
#include <string>

#include "absl/status/status.h"

namespace sinew {

// Cuts the text to fit in gRPC's metadata, past whose limit a client would lose the code as well.
grpc::Status ToGrpc(const absl::Status& status);

// `limit` is a name in kNamedServerLimits.
absl::Status LimitExceeded(const std::string& limit, uint64_t value, const std::string& mend);

// For work that is dropped because nobody waits for it any more.
absl::Status CallEnded();

absl::Status ServerStopping();

}  // namespace sinew

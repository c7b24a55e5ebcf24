// Errors on their way out.
#pragma once

#include <grpcpp/support/status.h>

#include <string>

#include "absl/status/status.h"

namespace sinew {

// Adds the details, and cuts the text to fit in gRPC's metadata, past whose limit a client would
// lose the code as well.
grpc::Status ToGrpc(const absl::Status& status);

// For a server that cannot start.
absl::Status BadSetting(const std::string& flag, const std::string& value, const std::string& why);

// For work that is dropped because nobody waits for it any more.
absl::Status CallEnded();

absl::Status ServerDraining();
absl::Status ServerStopping();

}  // namespace sinew

// What a program can tell from an error without reading its text.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace sinew {

// The stable code of a server's or a client's error, such as "unknown-scene". gRPC's own have none.
std::string CodeOf(const absl::Status& error);
// The limit that a server refused the call at, such as "memory_bytes". Empty if there was none.
std::string LimitOf(const absl::Status& error);

}  // namespace sinew

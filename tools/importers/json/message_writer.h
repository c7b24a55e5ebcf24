// Messages to JSON. Maps come out sorted, so equal messages give equal output.
#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace sinew {

enum class JsonLayout : uint8_t { kOneLine, kIndented };

// The proto3 mapping of one of the API's messages. It ends with a newline. When it is indented, a
// list of numbers is on one line, and its floats have the fewest digits that read back the same.
absl::StatusOr<std::string> ToJson(const google::protobuf::Message& message, JsonLayout layout);

}  // namespace sinew

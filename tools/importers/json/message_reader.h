// JSON to messages, by the proto3 mapping.
//
// Protobuf's own parser stops at the first mistake, often without saying where it is, accepts a
// field twice, and reads -0 as 0. This one goes by descriptors, so it needs no change for new
// fields.
#pragma once

#include <google/protobuf/message.h>

#include <string_view>

#include "absl/status/status.h"
#include "tools/importers/json/json.h"

namespace sinew {

// Fills the empty `message`. The refusal has each mistake, up to 100, with its line and path.
absl::Status ReadMessage(const JsonValue& json, std::string_view file,
                         google::protobuf::Message& message);

}  // namespace sinew

// Protobuf keeps what it does not know in silence, so an old server would ignore a new option.
#pragma once

#include <google/protobuf/message.h>

#include "solvers/base/problems.h"

namespace sinew {

// Warns of unknown fields and refuses unknown enum values, anywhere in `message`.
void CheckForUnknownContent(const google::protobuf::Message& message, const Path& path,
                            Problems& problems);

}  // namespace sinew

// A zero's sign changes a result's bits, but does not survive every way to the engine: many JSON
// readers take -0 for the integer 0, and some protobuf libraries leave it out as a default.
#pragma once

#include <google/protobuf/message.h>

namespace sinew {

// Turns each -0 into 0, in every float and double of `message` and of the messages within it.
void ClearNegativeZeros(google::protobuf::Message& message);

}  // namespace sinew

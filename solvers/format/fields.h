// Messages as bytes, one field at a time, so that a large one is never in memory twice.
#pragma once

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"

namespace sinew {

// The tag and the length that go before `size` bytes of field `number`.
std::string FieldHead(int number, size_t size);
// Writes `size` bytes, which is what ByteSizeLong has just returned. Maps come out sorted, so equal
// messages give equal bytes.
void WriteMeasured(const google::protobuf::MessageLite& message, size_t size, void* destination);
// Appends `message`, which is under 2 GiB, as one value of field `number`.
void AppendField(int number, const google::protobuf::MessageLite& message, std::string& bytes);

// Calls `visit` with each value of a field of messages, until it returns false. False if it does,
// or if `message` is malformed.
bool ForEachField(std::string_view message, int number,
                  absl::FunctionRef<bool(std::string_view)> visit);

struct ParsedSize {
  uint64_t bytes = 0;
  uint64_t in_snapshot = 0;  // The part of that, and of the wire's bytes, that is a snapshot.
};

// About what parsing would allocate, found without allocating: an empty message is two bytes on the
// wire and hundreds once parsed. Nothing if it is malformed. `snapshot` may be a field of `type`.
std::optional<ParsedSize> MeasureParsed(
    const google::protobuf::Descriptor& type, google::protobuf::io::CodedInputStream& input,
    const google::protobuf::FieldDescriptor* snapshot = nullptr);

}  // namespace sinew

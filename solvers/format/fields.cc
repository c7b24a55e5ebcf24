#include "solvers/format/fields.h"

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/wire_format_lite.h>

#include <array>
#include <unordered_map>

namespace sinew {
namespace {

namespace pb = google::protobuf;
using Wire = pb::internal::WireFormatLite;

class ParsedSizeMeter {
 public:
  ParsedSizeMeter(pb::io::CodedInputStream& input, const pb::FieldDescriptor* snapshot)
      : input_(input), snapshot_(snapshot) {}

  bool Measure(const pb::Descriptor& type) {
    while (const uint32_t tag = input_.ReadTag()) {
      if (!MeasureField(type.FindFieldByNumber(Wire::GetTagFieldNumber(tag)), tag)) return false;
    }
    return input_.ConsumedEntireMessage();
  }

  ParsedSize size;

 private:
  // The allocator's header, and a pointer in a list that has room to grow or in a map's node.
  static constexpr uint64_t kObjectOverhead = 32;

  // `field` is null if it is unknown.
  bool MeasureField(const pb::FieldDescriptor* field, uint32_t tag) {
    const Wire::WireType wire_type = Wire::GetTagWireType(tag);
    if (wire_type == Wire::WIRETYPE_LENGTH_DELIMITED) return MeasureDelimited(field);
    const bool has_its_place =
        field != nullptr && !field->is_repeated() &&
        wire_type == Wire::WireTypeForFieldType(static_cast<Wire::FieldType>(field->type()));
    if (!has_its_place) size.bytes += kObjectOverhead;
    // What is inside a group is unknown too, and is counted as it comes.
    if (wire_type == Wire::WIRETYPE_START_GROUP || wire_type == Wire::WIRETYPE_END_GROUP) {
      size.bytes += kObjectOverhead;
      return true;
    }
    return Wire::SkipField(&input_, tag);
  }

  bool MeasureDelimited(const pb::FieldDescriptor* field) {
    int length = 0;
    if (!input_.ReadVarintSizeAsInt(&length)) return false;
    if (field != nullptr && field->is_packable()) return MeasurePacked(*field, length);
    if (field == nullptr || field->message_type() == nullptr) {
      size.bytes += kObjectOverhead + sizeof(std::string) + length;
      if (field != nullptr && field == snapshot_) size.in_snapshot += length;
      return input_.Skip(length);
    }
    size.bytes += kObjectOverhead + SizeOf(*field->message_type());
    const auto [outer, depth_left] = input_.IncrementRecursionDepthAndPushLimit(length);
    return depth_left >= 0 && Measure(*field->message_type()) &&
           input_.DecrementRecursionDepthAndPopLimit(outer);
  }

  // The list doubles as it grows.
  bool MeasurePacked(const pb::FieldDescriptor& field, int length) {
    size.bytes += kObjectOverhead;
    if (Wire::WireTypeForFieldType(static_cast<Wire::FieldType>(field.type())) !=
        Wire::WIRETYPE_VARINT) {
      size.bytes += 2 * static_cast<uint64_t>(length);
      return input_.Skip(length);
    }
    const bool wide = field.cpp_type() == pb::FieldDescriptor::CPPTYPE_INT64 ||
                      field.cpp_type() == pb::FieldDescriptor::CPPTYPE_UINT64;
    const pb::io::CodedInputStream::Limit outer = input_.PushLimit(length);
    for (uint64_t number = 0; input_.BytesUntilLimit() > 0; size.bytes += wide ? 16 : 8) {
      if (!input_.ReadVarint64(&number)) return false;
    }
    input_.PopLimit(outer);
    return true;
  }

  uint64_t SizeOf(const pb::Descriptor& type) {
    // A map's entry is a node that holds its key and its value.
    if (type.options().map_entry()) return 0;
    uint64_t& bytes = sizes_[&type];
    if (bytes == 0) {
      bytes = pb::MessageFactory::generated_factory()->GetPrototype(&type)->SpaceUsedLong();
    }
    return bytes;
  }

  pb::io::CodedInputStream& input_;
  const pb::FieldDescriptor* snapshot_;
  std::unordered_map<const pb::Descriptor*, uint64_t> sizes_;
};

}  // namespace

std::string FieldHead(int number, size_t size) {
  using Output = pb::io::CodedOutputStream;
  std::array<uint8_t, 16> head;
  uint8_t* end =
      Output::WriteTagToArray(Wire::MakeTag(number, Wire::WIRETYPE_LENGTH_DELIMITED), head.data());
  return {head.data(), Output::WriteVarint64ToArray(size, end)};
}

void WriteMeasured(const pb::MessageLite& message, size_t size, void* destination) {
  pb::io::ArrayOutputStream array(destination, static_cast<int>(size));
  pb::io::CodedOutputStream output(&array);
  output.SetSerializationDeterministic(true);
  message.SerializeWithCachedSizes(&output);
}

void AppendField(int number, const pb::MessageLite& message, std::string& bytes) {
  const size_t size = message.ByteSizeLong();
  bytes += FieldHead(number, size);
  bytes.resize(bytes.size() + size);
  WriteMeasured(message, size, bytes.data() + bytes.size() - size);
}

bool ForEachField(std::string_view message, int number,
                  absl::FunctionRef<bool(std::string_view)> visit) {
  pb::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(message.data()),
                                 static_cast<int>(message.size()));
  while (const uint32_t tag = input.ReadTag()) {
    if (tag != Wire::MakeTag(number, Wire::WIRETYPE_LENGTH_DELIMITED)) {
      if (!Wire::SkipField(&input, tag)) return false;
      continue;
    }
    int length = 0;
    if (!input.ReadVarintSizeAsInt(&length)) return false;
    const int start = input.CurrentPosition();
    if (!input.Skip(length) || !visit(message.substr(start, length))) return false;
  }
  return input.ConsumedEntireMessage();
}

std::optional<ParsedSize> MeasureParsed(const pb::Descriptor& type, pb::io::CodedInputStream& input,
                                        const pb::FieldDescriptor* snapshot) {
  ParsedSizeMeter meter(input, snapshot);
  return meter.Measure(type) ? std::optional(meter.size) : std::nullopt;
}

}  // namespace sinew

#include "server/transport/wire.h"

#include <google/protobuf/arena.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <utility>

#include "absl/strings/str_format.h"

namespace sinew {
namespace {

namespace pb = google::protobuf;

enum WireType : uint8_t { kVarint, kFixed64, kDelimited, kGroupStart, kGroupEnd, kFixed32 };

// Adds up, from above, the memory that parsing would take, and allocates none. An empty message is
// two bytes on the wire and hundreds once parsed.
class ParsedSizeMeter {
 public:
  static constexpr uint64_t kMessageBytes = 512;
  static constexpr uint64_t kStringBytes = 96;
  static constexpr uint64_t kNumberBytes = 32;  // As an unknown field, in a list with room to grow.
  static constexpr uint64_t kMostPerWireByte = kMessageBytes / 2;

  ParsedSizeMeter(grpc::ByteBuffer& bytes, uint64_t limit)
      : reader_(&bytes), input_(&reader_), limit_(limit) {}

  // False if the message is malformed or over the limit.
  bool Measure(const pb::Descriptor& type) {
    while (const uint32_t tag = input_.ReadTag()) {
      if (!MeasureField(type, tag) || over_limit()) return false;
    }
    return input_.ConsumedEntireMessage();
  }

  uint64_t total() const { return total_; }
  bool over_limit() const { return total_ > limit_; }

 private:
  bool MeasureField(const pb::Descriptor& type, uint32_t tag) {
    switch (tag & 7) {
      case kVarint: {
        total_ += kNumberBytes;
        uint64_t unused = 0;
        return input_.ReadVarint64(&unused);
      }
      case kFixed64:
        total_ += kNumberBytes;
        return input_.Skip(8);
      case kFixed32:
        total_ += kNumberBytes;
        return input_.Skip(4);
      case kDelimited:
        return MeasureDelimited(type.FindFieldByNumber(static_cast<int>(tag >> 3)));
      case kGroupStart:
      case kGroupEnd:
        total_ += kMessageBytes / 2;
        return true;
      default:
        return false;
    }
  }

  // `field` is null if it is unknown.
  bool MeasureDelimited(const pb::FieldDescriptor* field) {
    int length = 0;
    if (!input_.ReadVarintSizeAsInt(&length)) return false;
    if (field == nullptr || field->message_type() == nullptr) {
      if (!input_.Skip(length)) return false;
      total_ += kStringBytes + Expansion(field) * length;
      return true;
    }
    total_ += kMessageBytes;
    const auto [outer, depth_left] = input_.IncrementRecursionDepthAndPushLimit(length);
    return depth_left >= 0 && Measure(*field->message_type()) &&
           input_.DecrementRecursionDepthAndPopLimit(outer);
  }

  // Packed numbers go into a list that doubles, and one byte can hold a 64-bit integer.
  static uint64_t Expansion(const pb::FieldDescriptor* field) {
    if (field == nullptr || !field->is_packable()) return 1;
    const bool fixed_width = field->type() == pb::FieldDescriptor::TYPE_FLOAT ||
                             field->type() == pb::FieldDescriptor::TYPE_DOUBLE;
    return fixed_width ? 2 : 16;
  }

  grpc::ProtoBufferReader reader_;
  pb::io::CodedInputStream input_;
  uint64_t limit_;
  uint64_t total_ = 0;
};

absl::Status Malformed(const pb::Descriptor& type) {
  return absl::InvalidArgumentError(absl::StrFormat(
      "malformed: the message is not a %s; check its type, and that its strings are UTF-8",
      type.full_name()));
}

// What parsing will take, from above; or 0 for a message so small that it is quicker to try.
absl::StatusOr<uint64_t> ParsedSize(const pb::Descriptor& type, grpc::ByteBuffer& bytes,
                                    const TenantQuota& quota) {
  const ServerLimits& limits = quota.limits();
  const size_t size = bytes.Length();
  if (size > limits.message_bytes) {
    return quota.Refuse(&ServerLimits::message_bytes,
                        absl::StrFormat("this message has %d, so split it up", size));
  }
  if (size <= kSmallMessageBytes &&
      size <= limits.parsed_bytes / ParsedSizeMeter::kMostPerWireByte) {
    return 0;
  }

  ParsedSizeMeter meter(bytes, limits.parsed_bytes);
  if (meter.Measure(type)) return meter.total();
  if (!meter.over_limit()) return Malformed(type);
  return quota.Refuse(&ServerLimits::parsed_bytes,
                      "this message has too many parts, so send blocks or split it up");
}

// Most requests then take one allocation, besides those of their long strings.
pb::ArenaOptions ArenaFor(size_t wire_bytes) {
  pb::ArenaOptions options;
  options.max_block_size = size_t{1} << 20;
  options.start_block_size = std::min(2048 + 8 * wire_bytes, options.max_block_size);
  return options;
}

struct CountedArena {
  CountedArena(size_t wire_bytes, Reservation reservation)
      : memory(std::move(reservation)), arena(ArenaFor(wire_bytes)) {}

  Reservation memory;
  pb::Arena arena;
};

// `size` is what ByteSizeLong has just returned.
void Serialise(const pb::Message& message, size_t size, void* destination) {
  pb::io::ArrayOutputStream array(destination, static_cast<int>(size));
  pb::io::CodedOutputStream output(&array);
  output.SetSerializationDeterministic(true);
  message.SerializeWithCachedSizes(&output);
}

void AppendVarint(uint64_t value, std::string& bytes) {
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  bytes += static_cast<char>(value);
}

}  // namespace

absl::StatusOr<std::shared_ptr<pb::Message>> Decode(const pb::Message& prototype,
                                                    grpc::ByteBuffer& bytes, TenantQuota& quota,
                                                    Priority priority) {
  const pb::Descriptor& type = *prototype.GetDescriptor();
  if (!bytes.Valid()) return Malformed(type);
  const size_t wire_bytes = bytes.Length();
  const absl::StatusOr<uint64_t> size = ParsedSize(type, bytes, quota);
  if (!size.ok()) return size.status();
  absl::StatusOr<Reservation> memory =
      Reservation::Take(quota, Resource::kMemory, std::max<uint64_t>(*size, wire_bytes),
                        ForMessage(wire_bytes, priority));
  if (!memory.ok()) return memory.status();

  const auto owner = std::make_shared<CountedArena>(wire_bytes, *std::move(memory));
  pb::Message* message = prototype.New(&owner->arena);
  if (grpc::ProtoBufferReader reader(&bytes); !message->ParseFromZeroCopyStream(&reader)) {
    return Malformed(type);
  }
  bytes.Clear();
  owner->memory.Set(owner->arena.SpaceAllocated() + wire_bytes);  // Long strings lie outside it.
  return std::shared_ptr<pb::Message>(owner, message);
}

absl::StatusOr<grpc::ByteBuffer> Encode(const pb::Message& message, const pb::Message* more) {
  const size_t size = message.ByteSizeLong();
  const size_t more_size = more == nullptr ? 0 : more->ByteSizeLong();
  if (size + more_size > INT_MAX) {
    return absl::ResourceExhaustedError(
        "limit-exceeded: the answer is over the 2 GiB that a message can hold; ask for less");
  }
  const grpc::Slice slice(size + more_size);
  auto* bytes = const_cast<uint8_t*>(slice.begin());
  Serialise(message, size, bytes);
  if (more_size > 0) Serialise(*more, more_size, bytes + size);
  return grpc::ByteBuffer(&slice, 1);
}

bool AppendField(int number, const pb::Message& message, uint64_t max_bytes, std::string& bytes) {
  const size_t size = message.ByteSizeLong();
  std::string header;
  AppendVarint(number << 3 | kDelimited, header);
  AppendVarint(size, header);
  const size_t end = bytes.size() + header.size() + size;
  if (end > std::min<uint64_t>(max_bytes, INT_MAX)) return false;

  bytes.append(header).resize(end);
  Serialise(message, size, bytes.data() + end - size);
  return true;
}

grpc::ByteBuffer ToByteBuffer(std::string bytes) {
  auto* owned = new std::string(std::move(bytes));
  const grpc::Slice slice(
      owned->data(), owned->size(), [](void* text) { delete static_cast<std::string*>(text); },
      owned);
  return {&slice, 1};
}

}  // namespace sinew

#include "server/transport/wire.h"

#include <google/protobuf/arena.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <utility>

#include "absl/strings/str_format.h"
#include "sinew/v1/service.pb.h"
#include "solvers/format/fields.h"

namespace sinew {
namespace {

namespace pb = google::protobuf;

absl::Status Malformed(const pb::Descriptor& type) {
  return absl::InvalidArgumentError(absl::StrFormat(
      "malformed: the message is not a %s; check its type, and that its strings are UTF-8",
      type.full_name()));
}

// What parsing will take; or 0 for a message so small that it is quicker to try.
absl::StatusOr<uint64_t> BytesToParse(const pb::Descriptor& type, grpc::ByteBuffer& bytes,
                                      const TenantQuota& quota) {
  constexpr uint64_t kMostForEachWireByte = 256;
  const ServerLimits& limits = quota.limits();
  const size_t size = bytes.Length();
  if (size <=
      std::min({kSmallMessageBytes, limits.message_bytes,
                std::min(limits.parsed_bytes, limits.memory_bytes / 32) / kMostForEachWireByte})) {
    return 0;
  }
  grpc::ProtoBufferReader reader(&bytes);
  pb::io::CodedInputStream input(&reader);
  const std::optional<ParsedSize> parsed = MeasureParsed(type, input, SnapshotFieldOf(type));
  if (size - (parsed ? parsed->in_snapshot : 0) > limits.message_bytes) {
    return quota.Refuse(&ServerLimits::message_bytes,
                        absl::StrFormat("this message has %d, so split it up", size));
  }
  if (!parsed) return Malformed(type);
  if (parsed->bytes - parsed->in_snapshot <= limits.parsed_bytes) return parsed->bytes;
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

}  // namespace

const pb::FieldDescriptor* SnapshotFieldOf(const pb::Descriptor& type) {
  if (&type == v1::Tick::descriptor()) return type.FindFieldByNumber(v1::Tick::kRestoreFieldNumber);
  if (&type != v1::RestoreRequest::descriptor()) return nullptr;
  return type.FindFieldByNumber(v1::RestoreRequest::kSnapshotFieldNumber);
}

grpc::Slice SliceOwning(std::string bytes) {
  auto* owned = new std::string(std::move(bytes));
  return {owned->data(), owned->size(), [](void* text) { delete static_cast<std::string*>(text); },
          owned};
}

absl::StatusOr<RawRequest> RawRequest::Take(grpc::ByteBuffer& bytes, TenantQuota& quota,
                                            Priority priority) {
  RawRequest request;
  request.bytes.Swap(&bytes);
  const size_t size = request.bytes.Length();
  absl::StatusOr<Reservation> memory =
      Reservation::Take(quota, Resource::kMemory, size, ForMessage(size, priority));
  if (!memory.ok()) return memory.status();
  request.memory = *std::move(memory);
  return request;
}

void Room::Fit(uint64_t bytes) {
  memory.Set(bytes - std::min(bytes, lent != nullptr ? lent->amount() : 0));
}

absl::StatusOr<std::shared_ptr<pb::Message>> Decode(const pb::Message& prototype,
                                                    RawRequest& request, TenantQuota& quota,
                                                    Priority priority) {
  const Reservation wire_memory = std::move(request.memory);
  grpc::ByteBuffer bytes;
  bytes.Swap(&request.bytes);
  const pb::Descriptor& type = *prototype.GetDescriptor();
  if (!bytes.Valid()) return Malformed(type);
  const size_t wire_bytes = bytes.Length();
  const absl::StatusOr<uint64_t> size = BytesToParse(type, bytes, quota);
  if (!size.ok()) return size.status();
  const uint64_t expected = std::max<uint64_t>(*size, wire_bytes);
  absl::StatusOr<Reservation> memory =
      Reservation::Take(quota, Resource::kMemory, expected, ForMessage(expected, priority));
  if (!memory.ok()) return memory.status();

  const auto owner = std::make_shared<CountedArena>(wire_bytes, *std::move(memory));
  pb::Message* message = prototype.New(&owner->arena);
  if (grpc::ProtoBufferReader reader(&bytes); !message->ParseFromZeroCopyStream(&reader)) {
    return Malformed(type);
  }
  const uint64_t parsed =
      owner->arena.SpaceAllocated() + wire_bytes;  // Long strings lie outside it.
  if (*size == 0 && parsed > kSmallMessageBytes) {
    if (absl::Status room = owner->memory.Add(parsed - expected, priority); !room.ok()) return room;
  }
  owner->memory.Set(parsed);
  return std::shared_ptr<pb::Message>(owner, message);
}

absl::StatusOr<Reply> Encode(const pb::Message& message, Room room, Attachment attachment) {
  const size_t size = message.ByteSizeLong();
  const size_t total = size + attachment.head.size() + attachment.bytes.size();
  if (total > INT_MAX) {
    return absl::ResourceExhaustedError(
        "limit-exceeded: the answer is over the 2 GiB that a message can hold; ask for less");
  }
  std::array<grpc::Slice, 2> slices = {grpc::Slice(size + attachment.head.size())};
  auto* bytes = const_cast<uint8_t*>(slices[0].begin());
  WriteMeasured(message, size, bytes);
  std::ranges::copy(attachment.head, bytes + size);
  const bool attaches = !attachment.bytes.empty();
  if (attaches) slices[1] = SliceOwning(std::move(attachment.bytes));
  room.Fit(total);
  return Reply{grpc::ByteBuffer(slices.data(), attaches ? 2 : 1), std::move(room)};
}

absl::StatusOr<Reply> Encode(const pb::Message& message, TenantQuota& quota) {
  const size_t size = message.ByteSizeLong();
  Room room = {Reservation(quota, Resource::kMemory)};
  // A small one may say that something has been done, and so cannot be refused.
  if (size > kSmallMessageBytes) {
    if (absl::Status added = room.memory.Add(size, Priority::kRunning); !added.ok()) return added;
  }
  return Encode(message, std::move(room));
}

}  // namespace sinew

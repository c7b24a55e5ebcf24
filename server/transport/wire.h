// transport/ is the edge with gRPC and the network: messages, statuses, headers and addresses.
//
// This file turns messages into bytes and back. gRPC would do that on its own threads, with no
// bound on memory, and would take a message that does not parse for the clean end of a stream.
// Bytes carry their own reservation of memory, so they count for just as long as they last.
#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/admission/quota.h"
#include "server/scheduling/clock.h"

namespace sinew {

constexpr Priority ForMessage(size_t bytes, Priority priority) {
  const bool small = priority != Priority::kNewWork && bytes <= kSmallMessageBytes;
  return small ? Priority::kSmallMessage : priority;
}

// Null if a request of that type cannot hold one.
const google::protobuf::FieldDescriptor* SnapshotFieldOf(const google::protobuf::Descriptor& type);

grpc::Slice SliceOwning(std::string bytes);

// A request as it came off the wire.
struct RawRequest {
  // Empties `bytes`, whether or not there is room for them.
  static absl::StatusOr<RawRequest> Take(grpc::ByteBuffer& bytes, TenantQuota& quota,
                                         Priority priority);

  grpc::ByteBuffer bytes;
  Reservation memory;
  Stopwatch waiting;
  bool on_transport = false;  // It is being submitted by the gRPC thread that read it.
};

// The memory that was set aside for an answer, before the answer was built.
struct Room {
  // Keeps just enough for so many bytes.
  void Fit(uint64_t bytes);

  Reservation memory;
  std::shared_ptr<const Reservation> lent;  // What a scene keeps for its snapshot.
};

struct Reply {
  grpc::ByteBuffer bytes;
  Room room;
};

// Parses `request`, and frees it, into a message like `prototype` that has an arena to itself. It
// counts against `quota` for as long as it lasts. No limit on messages counts a snapshot in it.
absl::StatusOr<std::shared_ptr<google::protobuf::Message>> Decode(
    const google::protobuf::Message& prototype, RawRequest& request, TenantQuota& quota,
    Priority priority);

template <typename Message>
absl::StatusOr<std::shared_ptr<Message>> Decode(RawRequest& request, TenantQuota& quota,
                                                Priority priority = Priority::kRunning) {
  auto message = Decode(Message::default_instance(), request, quota, priority);
  if (!message.ok()) return message.status();
  return std::static_pointer_cast<Message>(*std::move(message));
}

// Bytes that are sent without a copy, after a message.
struct Attachment {
  std::string head;  // Whatever goes between.
  std::string bytes;
};

// Equal messages give equal bytes: maps are sorted.
absl::StatusOr<Reply> Encode(const google::protobuf::Message& message, Room room,
                             Attachment attachment = {});
// For a message that the count limits keep small, and that has no room yet.
absl::StatusOr<Reply> Encode(const google::protobuf::Message& message, TenantQuota& quota);

}  // namespace sinew

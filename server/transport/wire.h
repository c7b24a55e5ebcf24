// transport/ is the edge with gRPC and the network: messages, statuses, headers and addresses.
//
// This file turns messages into bytes and back. gRPC would do that on its own threads, with no
// bound on memory, and would take a message that does not parse for the clean end of a stream.
#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/admission/quota.h"

namespace sinew {

// Up to this size a message is parsed before it is counted, and by any thread.
inline constexpr size_t kSmallMessageBytes = size_t{256} << 10;

constexpr Priority ForMessage(size_t bytes, Priority priority) {
  const bool small = priority == Priority::kRunning && bytes <= kSmallMessageBytes;
  return small ? Priority::kSmallMessage : priority;
}

// Parses `bytes`, and frees them, into a message like `prototype` that has an arena to itself. It
// counts against `quota` for as long as it lasts.
absl::StatusOr<std::shared_ptr<google::protobuf::Message>> Decode(
    const google::protobuf::Message& prototype, grpc::ByteBuffer& bytes, TenantQuota& quota,
    Priority priority);

template <typename Message>
absl::StatusOr<std::shared_ptr<Message>> Decode(grpc::ByteBuffer& bytes, TenantQuota& quota,
                                                Priority priority = Priority::kRunning) {
  auto message = Decode(Message::default_instance(), bytes, quota, priority);
  if (!message.ok()) return message.status();
  return std::static_pointer_cast<Message>(*std::move(message));
}

// Equal messages give equal bytes: maps are sorted. `more`, of the same type, is merged in.
absl::StatusOr<grpc::ByteBuffer> Encode(const google::protobuf::Message& message,
                                        const google::protobuf::Message* more = nullptr);

template <typename Message>
absl::StatusOr<grpc::ByteBuffer> Encode(const absl::StatusOr<Message>& message) {
  if (!message.ok()) return message.status();
  return Encode(*message);
}

// Appends `message` to `bytes` as one value of field `number`, unless that would take them past
// `max_bytes`.
bool AppendField(int number, const google::protobuf::Message& message, uint64_t max_bytes,
                 std::string& bytes);

// Without a copy.
grpc::ByteBuffer ToByteBuffer(std::string bytes);

}  // namespace sinew

// Messages to and from bytes. gRPC would do this on its own threads, with no bound on memory, and
// would take a message that does not parse for the clean end of a stream.
#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/options.h"

namespace sinew {

// Parses `bytes`, and frees them, into a message like `prototype` that has an arena to itself.
absl::StatusOr<std::shared_ptr<const google::protobuf::Message>> Decode(
    const google::protobuf::Message& prototype, grpc::ByteBuffer& bytes,
    const ServerLimits& limits);

template <typename Message>
absl::StatusOr<std::shared_ptr<const Message>> Decode(grpc::ByteBuffer& bytes,
                                                      const ServerLimits& limits) {
  auto message = Decode(Message::default_instance(), bytes, limits);
  if (!message.ok()) return message.status();
  return std::static_pointer_cast<const Message>(*std::move(message));
}

// Equal messages give equal bytes: maps are sorted.
absl::StatusOr<grpc::ByteBuffer> Encode(const google::protobuf::Message& message);

// Appends `message` to `bytes` as one value of field `number`, unless that would take them past
// `max_bytes`.
bool AppendField(int number, const google::protobuf::Message& message, uint64_t max_bytes,
                 std::string& bytes);

// Without a copy.
grpc::ByteBuffer ToByteBuffer(std::string bytes);

}  // namespace sinew

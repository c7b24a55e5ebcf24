// Between the bodies of a WebFormat and protobuf's bytes. That is quick for a binary format. For
// any other it takes time and memory in proportion to the message, and is work for a worker.
#pragma once

#include <google/protobuf/descriptor.h>
#include <grpcpp/support/byte_buffer.h>

#include <string>

#include "server/admission/quota.h"
#include "server/web/protocol.h"

namespace sinew {

// Bytes in pieces, which count against a tenant for as long as they last.
class CountedBody {
 public:
  CountedBody() = default;
  CountedBody(TenantQuota& quota, Priority priority)
      : memory_(quota, Resource::kMemory), priority_(priority) {}

  absl::Status Append(absl::string_view bytes);
  // Counts `bytes` more, for work on these.
  absl::Status Reserve(uint64_t bytes);
  size_t size() const { return size_; }
  // Empties it. The bytes still count until it is destroyed.
  HttpBody Take();

 private:
  Reservation memory_;
  Priority priority_ = Priority::kRunning;
  HttpBody pieces_;
  std::string tail_;
  size_t size_ = 0;
};

// Empties `body`, and gives the message of `type` that it held.
absl::StatusOr<grpc::ByteBuffer> RequestIn(const WebFormat& format,
                                           const google::protobuf::Descriptor& type,
                                           CountedBody& body);

// One answer, in its envelope if it has one. Any bytes that it makes are counted in `room`.
absl::StatusOr<HttpBody> AnswerIn(const WebFormat& format, const google::protobuf::Descriptor& type,
                                  const grpc::ByteBuffer& message, CountedBody& room);

}  // namespace sinew

// Many scenes' streams on one thread, for ticks that are already serialised. Find gRPC, and link
// gRPC::grpc++ beside Sinew::client.
#pragma once

#include <google/protobuf/message_lite.h>
#include <grpcpp/completion_queue.h>
#include <grpcpp/support/byte_buffer.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/client/client.h"

namespace sinew {

// Copies of a ByteBuffer share its bytes.
grpc::ByteBuffer ToWire(const google::protobuf::MessageLite& message);
// False if `bytes` are not such a message.
bool FromWire(grpc::ByteBuffer bytes, google::protobuf::MessageLite& message);
// The message `bytes` with the fields of `more` set. It shares the bytes.
grpc::ByteBuffer MergedWith(const grpc::ByteBuffer& bytes,
                            const google::protobuf::MessageLite& more);

class RawStreams {
 public:
  struct Answer {
    size_t stream = 0;
    grpc::ByteBuffer frame;
  };

  // One stream on each of `clients`, among which copies share a connection. Each starts with its
  // first tick, which is parsed for the id of its scene.
  explicit RawStreams(std::span<const Client> clients);
  // Cancels the streams. Their scenes stay on the server.
  ~RawStreams();

  // It never waits: a tick that cannot leave yet is kept, and Next sends it on. Any thread may
  // call.
  void Send(size_t stream, const grpc::ByteBuffer& tick);
  // Waits for a frame of any stream, or for the reason that one has ended. For one thread at a
  // time, and not after an error.
  absl::StatusOr<Answer> Next();
  // The same, but nothing if there is neither within `patience`.
  absl::StatusOr<std::optional<Answer>> Next(std::chrono::milliseconds patience);
  // Ends every stream, and so a wait in Next. Any thread may call.
  void Cancel();

 private:
  class Stream;

  grpc::CompletionQueue queue_;
  std::vector<std::unique_ptr<Stream>> streams_;
};

}  // namespace sinew

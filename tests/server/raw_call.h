// A gRPC call made of bytes, for what the client library would never do.
#pragma once

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/support/channel_arguments.h>

#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"

namespace sinew::test {

inline constexpr char kStreamMethod[] = "/sinew.v1.IkService/Stream";

// It has a connection to itself, with gRPC's default limits, and reads only when told to.
class RawCall {
 public:
  RawCall(const std::string& address, const std::string& method,
          grpc::ChannelArguments arguments = {});
  ~RawCall();

  bool Write(const std::string& bytes);
  std::optional<std::string> Read();
  // Closes its side, drops what is left to read, and gives the status.
  absl::Status Finish();

 private:
  bool Await();

  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
  bool finished_ = false;
};

// The status of a call that sends one message.
absl::Status SendRaw(const std::string& address, const std::string& method,
                     const std::string& bytes);

}  // namespace sinew::test

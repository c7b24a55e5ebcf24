// A gRPC call made of bytes, for what the client library would never do.
#pragma once

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/channel_arguments.h>

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace sinew::test {

inline constexpr char kStreamMethod[] = "/sinew.v1.IkService/Stream";

struct CallSettings {
  std::multimap<std::string, std::string> headers;
  grpc::ChannelArguments arguments;
  std::shared_ptr<grpc::ChannelCredentials> credentials = grpc::InsecureChannelCredentials();
  std::chrono::microseconds deadline = std::chrono::minutes(2);
};

// It has a connection to itself, with gRPC's default limits, and reads only when told to.
class RawCall {
 public:
  RawCall(const std::string& address, const std::string& method, CallSettings settings = {});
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
                     const std::string& bytes, const CallSettings& settings = {});

struct MethodCall {
  std::string name;
  std::string path;
  std::string request;
  bool names_a_scene = false;
};

// For each method of the service, a sound request. Those that name a scene name `id`, and those
// that create one give it no rigs. DeleteScene comes last.
std::vector<MethodCall> EveryMethod(const std::string& id);
// Sends the request, takes the first answer if there is one, and hangs up.
absl::Status Try(const std::string& address, const MethodCall& method,
                 const CallSettings& settings = {});

}  // namespace sinew::test

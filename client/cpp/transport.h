// The gRPC side of a client. It is private to the library.
#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/completion_queue.h>

#include <chrono>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/cpp/errors.h"
#include "sinew/client/client.h"
#include "sinew/v1/service.grpc.pb.h"

namespace sinew {

class Transport {
 public:
  using Stub = v1::IkService::Stub;
  template <typename Request, typename Response>
  using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

  static absl::StatusOr<std::shared_ptr<const Transport>> Connect(const std::string& address,
                                                                  const ClientOptions& options);
  // What can be known of those without a connection or a file.
  static absl::Status Check(const std::string& address, const ClientOptions& options);

  // Adds the token, and the header that proxies route by unless `scene` is empty.
  void Label(grpc::ClientContext& context, const std::string& scene) const;

  struct StreamName {
    std::string scene;
    std::string own;
  };
  // The same for a call of Stream, which also gets a name.
  StreamName LabelStream(grpc::ClientContext& context, const std::string& scene) const;
  // `end`, unless that is a proxy's reset in place of the server's error. Then it asks the server.
  absl::Status WhyEnded(const StreamName& stream, const grpc::Status& end) const;

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(Method<Request, Response> method, const Request& request,
                                const std::string& scene = "") const {
    grpc::ClientContext context;
    Label(context, scene);
    context.set_deadline(CallDeadline());
    Response response;
    const grpc::Status status = (stub().*method)(&context, request, &response);
    if (!status.ok()) return FromGrpc(status);
    return response;
  }

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  Stub& stub() const { return *stub_; }
  // For a call or a wait that starts now.
  std::chrono::system_clock::time_point CallDeadline() const;

 private:
  Transport(std::shared_ptr<grpc::Channel> channel, const ClientOptions& options);

  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<Stub> stub_;
  ClientOptions options_;
};

// The id that `tick` gives its scene, if any.
const std::string& SceneOf(const v1::Tick& tick);

// Sixteen hexadecimal digits.
std::string RandomName();

absl::Status NoFrameDue();

// The deadline of a wait that starts now.
std::chrono::system_clock::time_point DeadlineAfter(std::chrono::milliseconds wait);

// What a queue needs before it is destroyed. It waits for the operations that are still running.
void ShutDownAndDrain(grpc::CompletionQueue& queue);

}  // namespace sinew

// The gRPC side of a client. It is private to the library.
#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/completion_queue.h>

#include <chrono>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "client/cpp/connection.h"
#include "client/cpp/errors.h"
#include "sinew/client/client.h"
#include "sinew/v1/service.grpc.pb.h"

namespace sinew {

class Transport {
 public:
  using Stub = v1::IkService::Stub;
  template <typename Request, typename Response>
  using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

  // With `share`, it may use the connection of others that have the same address and access.
  static absl::StatusOr<std::shared_ptr<const Transport>> Connect(const std::string& address,
                                                                  const ClientOptions& options,
                                                                  bool share = false);
  static Client ToClient(std::shared_ptr<const Transport> transport) {
    return Client(std::move(transport));
  }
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

  client_internal::Connection& connection() const { return *connection_; }
  Stub& stub() const { return *stub_; }
  // For a call or a wait that starts now.
  std::chrono::system_clock::time_point CallDeadline() const;

 private:
  Transport(std::shared_ptr<client_internal::Connection> connection, const ClientOptions& options);

  // Asks whether a Sinew server is there, unless that is known.
  absl::Status Greet() const;

  std::shared_ptr<client_internal::Connection> connection_;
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

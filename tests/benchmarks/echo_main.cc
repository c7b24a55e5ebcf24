// sinew-bench-echo: the least that a gRPC server can do for a tick. It answers each message of a
// stream with the bytes of its standard input, and parses nothing. Its first line of output is its
// address. It uses gRPC's callback API and the settings for speed, as sinewd does.
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <iostream>
#include <iterator>
#include <memory>
#include <string>

#include "sinew/server/server_main.h"

namespace sinew::bench {
namespace {

class EchoCall final : public grpc::ServerGenericBidiReactor {
 public:
  explicit EchoCall(const std::string& reply) {
    const grpc::Slice slice(reply);
    reply_ = grpc::ByteBuffer(&slice, 1);
    StartRead(&request_);
  }

 private:
  void OnReadDone(bool ok) override { ok ? StartWrite(&reply_) : Finish(grpc::Status::OK); }
  void OnWriteDone(bool ok) override { ok ? StartRead(&request_) : Finish(grpc::Status::OK); }
  void OnDone() override { delete this; }

  grpc::ByteBuffer request_;
  grpc::ByteBuffer reply_;
};

class EchoService final : public grpc::CallbackGenericService {
 public:
  // Other calls, such as the one with which a client connects, get an empty message.
  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    return new EchoCall(context->method().ends_with("/Stream") ? reply_ : "");
  }

 private:
  const std::string reply_{std::istreambuf_iterator<char>(std::cin), {}};
};

}  // namespace
}  // namespace sinew::bench

int main() {
  sinew::TuneProcess();
  sinew::bench::EchoService service;
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  builder.RegisterCallbackGenericService(&service);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) return 1;
  std::cout << "127.0.0.1:" << port << '\n' << std::flush;
  server->Wait();
}

#include "server/service/grpc_service.h"

#include <string>
#include <utility>

#include "server/transport/header.h"
#include "server/transport/status.h"
#include "sinew/v1/service.grpc.pb.h"

namespace sinew {
namespace {

using Context = grpc::CallbackServerContext;
using Bytes = grpc::ByteBuffer;

// gRPC owns it.
template <typename Reactor>
class GrpcResponder : public Reactor, public Responder {
 public:
  explicit GrpcResponder(Context& context) : context_(context) {}

  Reactor* Start(Service& service, const Service::Method& method, const Bytes& request) {
    absl::StatusOr<Caller> caller = service.Authenticate(method, HeadOf(context_));
    if (caller.ok()) {
      // gRPC has no more use for a request's bytes, but would keep them to the end of the call.
      service.Start(method, *std::move(caller), const_cast<Bytes&>(request), *this);
    } else {
      Finish(caller.status());
    }
    return this;
  }

 private:
  void NoteTakenUp() override { AddTakenUpHeader(context_); }
  void Finish(const absl::Status& status) override { Reactor::Finish(ToGrpc(status)); }
  void Cancel() override { context_.TryCancel(); }

  void OnCancel() override {
    if (listener_ != nullptr) listener_->OnCancel();
  }

  void OnDone() override {
    if (listener_ != nullptr) listener_->OnDone();
    delete this;
  }

  Context& context_;
};

class UnaryResponder final : public GrpcResponder<grpc::ServerUnaryReactor> {
 public:
  UnaryResponder(Context& context, Bytes& response) : GrpcResponder(context), response_(response) {}

 private:
  void Send(Bytes& answer) override { response_.Swap(&answer); }

  Bytes& response_;
};

class StreamingResponder final : public GrpcResponder<grpc::ServerWriteReactor<Bytes>> {
 public:
  using GrpcResponder::GrpcResponder;

 private:
  void Send(Bytes& answer) override {
    outgoing_.Swap(&answer);
    StartWrite(&outgoing_);
  }

  void OnWriteDone(bool ok) override {
    outgoing_.Clear();
    listener_->OnSent(ok);
  }

  Bytes outgoing_;
};

// It does for every method what the generated WithRawCallbackMethod classes do for one each.
class GrpcService final : public v1::IkService::Service {
 public:
  explicit GrpcService(sinew::Service& service) {
    const google::protobuf::ServiceDescriptor& methods = sinew::Service::Descriptor();
    for (int i = 0; i < methods.method_count(); ++i) {
      MarkMethodRawCallback(i, NewHandler(service, *methods.method(i)));
    }
  }

 private:
  static grpc::internal::MethodHandler* NewHandler(
      sinew::Service& service, const google::protobuf::MethodDescriptor& descriptor) {
    if (descriptor.client_streaming()) {
      return new grpc::internal::CallbackBidiHandler<Bytes, Bytes>(
          [&service](Context* context) { return service.StartStream(*context); });
    }
    const sinew::Service::Method* method = service.Find(std::string(descriptor.name()));
    if (descriptor.server_streaming()) {
      return new grpc::internal::CallbackServerStreamingHandler<Bytes, Bytes>(
          [&service, method](Context* context, const Bytes* request) {
            return (new StreamingResponder(*context))->Start(service, *method, *request);
          });
    }
    return new grpc::internal::CallbackUnaryHandler<Bytes, Bytes>(
        [&service, method](Context* context, const Bytes* request, Bytes* response) {
          return (new UnaryResponder(*context, *response))->Start(service, *method, *request);
        });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeGrpcService(Service& service) {
  return std::make_unique<GrpcService>(service);
}

}  // namespace sinew

#include "tests/server_fixture/raw_call.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <array>

#include "absl/base/internal/sysinfo.h"
#include "absl/strings/str_cat.h"
#include "sinew/engine/scene.h"
#include "tests/server_fixture/web_transport.h"

namespace sinew::test {
namespace {

// Counted before any channel connects, since a raw call has no second try: see MayBeStrayErrno.
[[maybe_unused]] const int kCpus = absl::base_internal::NumCPUs();

class GrpcTransport final : public RawCall::Transport {
 public:
  GrpcTransport(const std::string& address, const std::string& method, CallSettings settings) {
    grpc::ChannelArguments& arguments = settings.arguments;
    for (const auto& [name, value] : settings.headers) context_.AddMetadata(name, value);
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    context_.set_deadline(std::chrono::system_clock::now() + settings.deadline);
    const std::optional<ClientTls>& tls = settings.tls;
    const auto credentials =
        tls ? grpc::SslCredentials({ContentsOfFile(tls->authority), ContentsOfFile(tls->own.key),
                                    ContentsOfFile(tls->own.certificate)})
            : grpc::InsecureChannelCredentials();
    grpc::GenericStub stub(grpc::CreateCustomChannel(address, credentials, arguments));
    call_ = stub.PrepareCall(&context_, method, &queue_);
    call_->StartCall(this);
    Await();
  }

  ~GrpcTransport() override {
    if (!finished_) {
      context_.TryCancel();
      Finish().IgnoreError();
    }
    queue_.Shutdown();
    Await();
  }

  bool Write(const std::string& bytes) override {
    const grpc::Slice slice(bytes);
    call_->Write(grpc::ByteBuffer(&slice, 1), this);
    return Await();
  }

  std::optional<std::string> Read() override {
    grpc::ByteBuffer buffer;
    call_->Read(&buffer, this);
    grpc::Slice slice;
    if (!Await() || !buffer.DumpToSingleSlice(&slice).ok()) return std::nullopt;
    return std::string(slice.begin(), slice.end());
  }

  absl::Status Finish() override {
    finished_ = true;
    call_->WritesDone(this);
    Await();
    while (Read()) {
    }
    grpc::Status status;
    call_->Finish(&status, this);
    Await();
    return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
  }

 private:
  bool Await() {
    void* tag = nullptr;
    bool ok = false;
    return queue_.Next(&tag, &ok) && ok;
  }

  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
  bool finished_ = false;
};

}  // namespace

std::string ProtocolName(const testing::TestParamInfo<Protocol>& info) {
  return std::array{"Grpc", "GrpcWeb", "Connect"}[static_cast<size_t>(info.param)];
}

RawCall::RawCall(const Endpoint& endpoint, const std::string& method, CallSettings settings) {
  if (endpoint.protocol == Protocol::kGrpc || method == kStreamMethod ||
      !method.starts_with("/sinew.")) {
    transport_ = std::make_unique<GrpcTransport>(endpoint.grpc, method, std::move(settings));
  } else {
    transport_ = MakeWebTransport(endpoint, method, settings);
  }
}

template <typename Response>
absl::StatusOr<Response> RawClient::Call(const char* method,
                                         const google::protobuf::Message& request) const {
  CallSettings settings;
  settings.arguments.SetMaxReceiveMessageSize(-1);
  RawCall call(endpoint_, absl::StrCat("/sinew.v1.IkService/", method), settings);
  call.Write(request.SerializeAsString());
  const std::optional<std::string> answer = call.Read();
  if (absl::Status status = call.Finish(); !status.ok()) return status;
  Response response;
  if (answer && response.ParseFromString(*answer)) return response;
  return absl::DataLossError("the call succeeded with no answer");
}

absl::StatusOr<v1::Frame> RawClient::Step(const v1::Tick& tick) const {
  return Call<v1::Frame>("Step", tick);
}

absl::StatusOr<v1::SolveResponse> RawClient::Solve(const v1::Scenario& scenario) const {
  v1::SolveRequest request;
  *request.mutable_scenario() = scenario;
  return Call<v1::SolveResponse>("Solve", request);
}

absl::Status RawClient::CreateScene(const v1::Scene& scene) const {
  v1::CreateSceneRequest request;
  *request.mutable_scene() = scene;
  return Call<v1::CreateSceneResponse>("CreateScene", request).status();
}

absl::Status RawClient::DeleteScene(const std::string& id) const {
  v1::DeleteSceneRequest request;
  request.set_id(id);
  return Call<v1::DeleteSceneResponse>("DeleteScene", request).status();
}

absl::Status RawClient::GetServerInfo() const {
  return Call<v1::GetServerInfoResponse>("GetServerInfo", v1::GetServerInfoRequest()).status();
}

absl::Status SendRaw(const Endpoint& endpoint, const std::string& method, const std::string& bytes,
                     const CallSettings& settings) {
  RawCall call(endpoint, method, settings);
  call.Write(bytes);
  return call.Finish();
}

std::vector<MethodCall> EveryMethod(const std::string& id) {
  namespace pb = google::protobuf;
  std::vector<MethodCall> calls;
  const pb::ServiceDescriptor& service = *v1::SolveRequest::descriptor()->file()->service(0);
  for (int i = 0; i < service.method_count(); ++i) {
    const pb::MethodDescriptor& method = *service.method(i);
    const std::unique_ptr<pb::Message> request(
        pb::MessageFactory::generated_factory()->GetPrototype(method.input_type())->New());
    const pb::FieldDescriptor* id_field = method.input_type()->FindFieldByName("id");
    if (id_field != nullptr) request->GetReflection()->SetString(request.get(), id_field, id);
    if (auto* tick = dynamic_cast<v1::Tick*>(request.get())) tick->set_scene(id);
    if (auto* create = dynamic_cast<v1::CreateSceneRequest*>(request.get())) {
      create->mutable_scene()->set_id(id);
    }
    if (auto* restore = dynamic_cast<v1::RestoreRequest*>(request.get())) {
      restore->set_snapshot(*(*Scene::Create({}))->Snapshot());
    }
    const bool names_a_scene = request->ByteSizeLong() > 0;
    if (auto* solve = dynamic_cast<v1::SolveRequest*>(request.get())) {
      solve->mutable_scenario()->add_ticks()->set_repeat(100);
    }
    calls.push_back({std::string(method.name()),
                     absl::StrCat("/", service.full_name(), "/", method.name()),
                     request->SerializeAsString(), names_a_scene});
  }
  std::iter_swap(std::ranges::find(calls, "DeleteScene", &MethodCall::name), calls.end() - 1);
  return calls;
}

absl::Status Try(const Endpoint& endpoint, const MethodCall& method, const CallSettings& settings) {
  RawCall call(endpoint, method.path, settings);
  call.Write(method.request);
  if (method.name == "Watch" && call.Read()) return absl::OkStatus();
  return call.Finish();
}

}  // namespace sinew::test

#include "tests/server_fixture/raw_call.h"

#include <grpcpp/create_channel.h>

#include <algorithm>

#include "absl/base/internal/sysinfo.h"
#include "absl/strings/str_cat.h"
#include "sinew/engine/scene.h"
#include "sinew/v1/service.pb.h"

namespace sinew::test {

// Counted before any channel connects, since a raw call has no second try: see MayBeStrayErrno.
[[maybe_unused]] static const int kCpus = absl::base_internal::NumCPUs();

RawCall::RawCall(const std::string& address, const std::string& method, CallSettings settings) {
  grpc::ChannelArguments& arguments = settings.arguments;
  for (const auto& [name, value] : settings.headers) context_.AddMetadata(name, value);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  context_.set_deadline(std::chrono::system_clock::now() + settings.deadline);
  grpc::GenericStub stub(grpc::CreateCustomChannel(address, settings.credentials, arguments));
  call_ = stub.PrepareCall(&context_, method, &queue_);
  call_->StartCall(this);
  Await();
}

RawCall::~RawCall() {
  if (!finished_) {
    context_.TryCancel();
    Finish().IgnoreError();
  }
  queue_.Shutdown();
  Await();
}

bool RawCall::Write(const std::string& bytes) {
  const grpc::Slice slice(bytes);
  call_->Write(grpc::ByteBuffer(&slice, 1), this);
  return Await();
}

std::optional<std::string> RawCall::Read() {
  grpc::ByteBuffer buffer;
  call_->Read(&buffer, this);
  grpc::Slice slice;
  if (!Await() || !buffer.DumpToSingleSlice(&slice).ok()) return std::nullopt;
  return std::string(slice.begin(), slice.end());
}

absl::Status RawCall::Finish() {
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

bool RawCall::Await() {
  void* tag = nullptr;
  bool ok = false;
  return queue_.Next(&tag, &ok) && ok;
}

absl::Status SendRaw(const std::string& address, const std::string& method,
                     const std::string& bytes, const CallSettings& settings) {
  RawCall call(address, method, settings);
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

absl::Status Try(const std::string& address, const MethodCall& method,
                 const CallSettings& settings) {
  RawCall call(address, method.path, settings);
  call.Write(method.request);
  if (method.name == "Watch" && call.Read()) return absl::OkStatus();
  return call.Finish();
}

}  // namespace sinew::test

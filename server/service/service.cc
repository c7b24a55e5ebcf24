#include "server/service/service.h"

#include <functional>
#include <string>
#include <utility>

#include "server/service/solve.h"
#include "server/transport/status.h"
#include "sinew/engine/check.h"
#include "sinew/engine/version.h"
#include "sinew/v1/service.pb.h"
#include "solvers/base/limits.h"
#include "solvers/format/fields.h"
#include "solvers/math/simd.h"
#include "solvers/rig/rig.h"
#include "solvers/scene/scene_internals.h"

namespace sinew {
namespace {

using CallPointer = std::shared_ptr<UnaryCall>;
using Answer = absl::StatusOr<Reply>;
using Found = absl::StatusOr<SceneDirectory::Found>;

constexpr Service::Kind kRead = {Permission::kRead, WorkerClass::kLight, Priority::kRunning};
constexpr Service::Kind kWrite = {Permission::kWrite, WorkerClass::kLight, Priority::kRunning};
constexpr Service::Kind kNew = {Permission::kWrite, WorkerClass::kSetup, Priority::kNewWork};
constexpr Service::Kind kCheck = {Permission::kRead, WorkerClass::kSetup, Priority::kNewWork};
// The scene is new work, but its snapshot must be let in whole.
constexpr Service::Kind kRestore = {Permission::kWrite, WorkerClass::kSetup, Priority::kRunning};

// A stream that ends as it starts.
class RefusedStream final : public RawStreamReactor {
 public:
  explicit RefusedStream(const grpc::Status& reason) { Finish(reason); }
  void OnDone() override { delete this; }
};

void CreateIn(SceneDirectory& scenes, const std::shared_ptr<v1::CreateSceneRequest>& request,
              const CallPointer& call) {
  const std::string id =
      request->scene().id().empty() ? call->caller().route() : request->scene().id();
  const absl::StatusOr<SceneName> name =
      NameFor(call->caller(), id.empty() ? SceneTable::GenerateId() : id);
  if (!name.ok()) return call->Answer(name.status());
  scenes.Open(*name, &request->scene(), nullptr, {}, [request, call](const Found& found) {
    if (!found.ok()) return call->Answer(found.status());
    if (found->taken_up) call->NoteTakenUp();
    if (!found->created) return call->Answer(SceneExists(found->scene->id()));
    v1::CreateSceneResponse response;
    *response.mutable_info() = found->scene->Info();
    response.mutable_problems()->Add(found->warnings.begin(), found->warnings.end());
    call->AnswerWith(response);
  });
}

// The snapshot is checked whole before the scene is touched.
void PutBack(const SceneTable& table, const ScenePointer& scene, const v1::RestoreRequest& request,
             const CallPointer& call) {
  const auto engine = table.Build(scene->quota(), request.snapshot());
  if (!engine.ok()) return call->Answer(engine.status());
  v1::RestoreResponse response;
  response.set_last_number((*engine)->scene().last_number());
  scene->Dispatch(scene->QueueForReads(), [engine = *engine, response, call](HostedScene& target) {
    const absl::Status replaced = call->HasEnded() ? CallEnded() : target.Replace(engine);
    replaced.ok() ? call->AnswerWith(response) : call->Answer(replaced);
  });
}

void RestoreIn(SceneDirectory& scenes, const std::shared_ptr<v1::RestoreRequest>& request,
               const CallPointer& call) {
  absl::StatusOr<SceneName> name = NameFor(call->caller(), request->id());
  if (!name.ok()) return call->Answer(name.status());
  name->writes = true;
  scenes.Open(*name, request->snapshot(), nullptr, {},
              [&scenes, request, call](const Found& found) {
                if (!found.ok()) return call->Answer(found.status());
                if (!found->created) return PutBack(scenes.table(), found->scene, *request, call);
                v1::RestoreResponse response;
                response.set_last_number(found->scene->Info().last_number());
                call->AnswerWith(response);
              });
}

void DeleteIn(SceneDirectory& scenes, const std::shared_ptr<v1::DeleteSceneRequest>& request,
              const CallPointer& call) {
  const absl::StatusOr<SceneName> name =
      NameFor(call->caller(), request->id(), request->identity());
  if (!name.ok()) return call->Answer(name.status());
  scenes.Delete(*name, [call](const absl::Status& deleted) {
    deleted.ok() ? call->AnswerWith(v1::DeleteSceneResponse()) : call->Answer(deleted);
  });
}

// The answer that `read` makes of the engine's scene.
template <typename Reader>
Answer AnswerFrom(HostedScene& hosted, Reader read) {
  auto reading = hosted.Read(read);
  if (!reading.ok()) return reading.status();
  return Encode(reading->message, std::move(reading->room));
}

Answer DescribeScene(const v1::GetSceneRequest& /*request*/, HostedScene& hosted) {
  return AnswerFrom(hosted, [&](const Scene& scene) -> absl::StatusOr<v1::GetSceneResponse> {
    absl::StatusOr<v1::Scene> description = SceneInternals::Describe(scene);
    if (!description.ok()) return description.status();
    v1::GetSceneResponse response;
    *response.mutable_info() = hosted.Info();
    *response.mutable_scene() = *std::move(description);
    response.mutable_scene()->set_id(hosted.id());
    return response;
  });
}

Answer InspectIn(const v1::InspectSceneRequest& request, HostedScene& hosted) {
  return AnswerFrom(hosted, [&](const Scene& scene) -> absl::StatusOr<v1::InspectSceneResponse> {
    const auto& ids = request.sessions();
    absl::StatusOr<v1::Frame> frame =
        scene.Inspect(request.output(), {ids.data(), static_cast<size_t>(ids.size())});
    if (!frame.ok()) return frame.status();
    v1::InspectSceneResponse response;
    *response.mutable_frame() = *std::move(frame);
    return response;
  });
}

Answer CastIn(const v1::RaycastRequest& request, HostedScene& hosted) {
  return AnswerFrom(hosted, [&](const Scene& scene) { return scene.Raycast(request); });
}

Answer SaveScene(const v1::SnapshotRequest& /*request*/, HostedScene& hosted) {
  if (absl::Status open = hosted.CheckOpen(); !open.ok()) return open;
  auto saved = hosted.Save();
  if (!saved.ok()) return saved.status();
  v1::SnapshotResponse response;
  response.set_last_number(hosted.Info().last_number());
  std::string head = FieldHead(v1::SnapshotResponse::kSnapshotFieldNumber, saved->message.size());
  return Encode(response, std::move(saved->room), {std::move(head), std::move(saved->message)});
}

Answer CheckIn(const v1::Rig& rig, TenantQuota& quota, const ServerOptions& options) {
  auto memory = Reservation::Take(quota, Resource::kMemory,
                                  BytesToCompile(rig, options.engine_limits), Priority::kNewWork);
  if (!memory.ok()) return memory.status();
  return Encode(CheckRig(rig, *options.types, options.engine_limits), {*std::move(memory)});
}

v1::GetServerInfoResponse DescribeServer(const ServerOptions& options) {
  v1::GetServerInfoResponse info;
  info.set_version(std::string(Version()));
  info.set_simd_target(std::string(SimdTarget()));
  info.set_threads(options.threads);
  auto& limits = *info.mutable_limits();
  for (const NamedLimit& limit : kNamedLimits) {
    limits[std::string(limit.name)] = options.engine_limits.*limit.value;
  }
  for (const NamedServerLimit& limit : kNamedServerLimits) {
    limits[std::string(limit.name)] = options.limits.*limit.value;
  }
  for (const auto& [name, factory] : options.types->processors) info.add_processor_types(name);
  for (const auto& [name, factory] : options.types->solvers) info.add_solver_types(name);
  return info;
}

// Parses the request on its worker, and calls `handler(request, call)` there.
template <typename Request, typename Handler>
UnaryCall::Handler Parsed(Handler handler) {
  return [handler](RawRequest& raw, const CallPointer& call) {
    const auto request = Decode<Request>(raw, call->caller().quota(), call->priority());
    if (!request.ok()) return call->Answer(request.status());
    handler(*request, call);
  };
}

// Answers with `reader(request, scene)`, called on the strand of the request's scene.
template <typename Request>
UnaryCall::Handler InScene(SceneDirectory& scenes, Answer (*reader)(const Request&, HostedScene&)) {
  return Parsed<Request>([&scenes, reader](const auto& request, const CallPointer& call) {
    const absl::StatusOr<SceneName> name = NameFor(call->caller(), request->id());
    if (!name.ok()) return call->Answer(name.status());
    scenes.Find(*name, nullptr, [reader, request, call](const Found& found) {
      if (!found.ok()) return call->Answer(found.status());
      if (found->taken_up) call->NoteTakenUp();
      found->scene->DispatchRead([reader, request, call](HostedScene& scene) {
        call->Answer(call->HasEnded() ? CallEnded() : reader(*request, scene));
      });
    });
  });
}

}  // namespace

Service::Service(Runtime runtime, const Authenticator& authenticator, SceneDirectory& scenes,
                 StreamSet& streams, WatchSet& watches)
    : runtime_(runtime),
      authenticator_(authenticator),
      scenes_(scenes),
      streams_(streams),
      watches_(watches),
      router_(runtime, scenes) {
  AddMethodsThatWrite();
  AddMethodsThatRead();
}

const google::protobuf::ServiceDescriptor& Service::Descriptor() {
  return *v1::SolveRequest::descriptor()->file()->FindServiceByName("IkService");
}

void Service::Add(const std::string& name, const Kind& kind, UnaryCall::Handler handler) {
  methods_.emplace(name, Method{*Descriptor().FindMethodByName(name), kind, std::move(handler)});
}

void Service::AddMethodsThatWrite() {
  Add("Step", kWrite, [this](RawRequest& raw, const CallPointer& call) {
    runtime_.drain.RecordStep(runtime_.clock.Now());
    router_.Submit(raw, call, call->served());
  });
  Add("Solve", kNew, Parsed<v1::SolveRequest>([this](const auto& request, const CallPointer& call) {
        StartSolve(runtime_, request, call);
      }));
  Add("CreateScene", kNew,
      Parsed<v1::CreateSceneRequest>(std::bind_front(CreateIn, std::ref(scenes_))));
  Add("Restore", kRestore,
      Parsed<v1::RestoreRequest>(std::bind_front(RestoreIn, std::ref(scenes_))));
  Add("DeleteScene", kWrite,
      Parsed<v1::DeleteSceneRequest>(std::bind_front(DeleteIn, std::ref(scenes_))));
}

void Service::AddMethodsThatRead() {
  Add("Watch", kRead, nullptr);
  Add("GetScene", kRead, InScene(scenes_, DescribeScene));
  Add("InspectScene", kRead, InScene(scenes_, InspectIn));
  Add("Raycast", kRead, InScene(scenes_, CastIn));
  Add("Snapshot", kRead, InScene(scenes_, SaveScene));
  const auto list = [this](const auto& request, const CallPointer& call) {
    const auto page = scenes_.table().List(call->caller().quota(), *request);
    page.ok() ? call->AnswerWith(*page) : call->Answer(page.status());
  };
  Add("ListScenes", kRead, Parsed<v1::ListScenesRequest>(list));
  const auto check = [this](const auto& request, const CallPointer& call) {
    call->Answer(CheckIn(request->rig(), call->caller().quota(), runtime_.options));
  };
  Add("CheckRig", kCheck, Parsed<v1::CheckRigRequest>(check));
  const auto describe = [this](const auto& /*request*/, const CallPointer& call) {
    call->AnswerWith(DescribeServer(runtime_.options));
  };
  Add("GetServerInfo", kRead, Parsed<v1::GetServerInfoRequest>(describe));
}

const Service::Method* Service::Find(const std::string& name) const {
  const auto found = methods_.find(name);
  return found == methods_.end() ? nullptr : &found->second;
}

void Service::Start(const Method& method, Caller caller, grpc::ByteBuffer& request,
                    Responder& responder) {
  const bool watches = method.descriptor.server_streaming();
  // Counted here, since gRPC's own limit makes calls wait in silence.
  absl::StatusOr<Reservation> permit =
      Reservation::Take(caller.quota(), watches ? Resource::kWatches : Resource::kCalls);
  if (!permit.ok()) return responder.Finish(permit.status());
  if (watches) {
    std::make_shared<WatchCall>(runtime_, watches_, responder, std::move(caller),
                                *std::move(permit))
        ->Start(scenes_, request);
  } else {
    std::make_shared<UnaryCall>(runtime_, responder, std::move(caller), *std::move(permit),
                                method.kind.priority)
        ->Start(request, method.kind.worker_class, method.handler);
  }
}

RawStreamReactor* Service::StartStream(grpc::CallbackServerContext& context) {
  absl::StatusOr<Caller> caller = authenticator_.Authenticate(HeadOf(context), Permission::kWrite);
  if (!caller.ok()) return new RefusedStream(ToGrpc(caller.status()));
  TenantQuota& quota = caller->quota();
  // It needs no permit: a refusal of its own would be mistaken for the recalled error.
  if (const std::optional<grpc::Status> end = runtime_.stream_errors.Recall(context, quota)) {
    return new RefusedStream(*end);
  }
  absl::StatusOr<Reservation> permit = Reservation::Take(quota, Resource::kStreams);
  if (!permit.ok()) {
    const grpc::Status refusal = ToGrpc(permit.status());
    runtime_.stream_errors.Keep(context, quota, refusal);
    return new RefusedStream(refusal);
  }
  return std::make_shared<StreamCall>(runtime_, router_, streams_, context, *std::move(caller),
                                      *std::move(permit))
      ->Start();
}

}  // namespace sinew

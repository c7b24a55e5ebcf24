#include "server/service/service.h"

#include <string>
#include <utility>

#include "server/service/solve.h"
#include "server/transport/status.h"
#include "sinew/engine/check.h"
#include "sinew/engine/version.h"
#include "sinew/v1/service.grpc.pb.h"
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

// A call that ends as it starts.
template <typename Reactor>
class RefusedCall final : public Reactor {
 public:
  explicit RefusedCall(const absl::Status& reason) : RefusedCall(ToGrpc(reason)) {}
  explicit RefusedCall(const grpc::Status& reason) { this->Finish(reason); }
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

// clang-format off
using RawIkService =
    v1::IkService::WithRawCallbackMethod_Solve<
    v1::IkService::WithRawCallbackMethod_Stream<
    v1::IkService::WithRawCallbackMethod_Step<
    v1::IkService::WithRawCallbackMethod_CreateScene<
    v1::IkService::WithRawCallbackMethod_GetScene<
    v1::IkService::WithRawCallbackMethod_InspectScene<
    v1::IkService::WithRawCallbackMethod_Raycast<
    v1::IkService::WithRawCallbackMethod_Watch<
    v1::IkService::WithRawCallbackMethod_Snapshot<
    v1::IkService::WithRawCallbackMethod_Restore<
    v1::IkService::WithRawCallbackMethod_ListScenes<
    v1::IkService::WithRawCallbackMethod_DeleteScene<
    v1::IkService::WithRawCallbackMethod_CheckRig<
    v1::IkService::WithRawCallbackMethod_GetServerInfo<
    v1::IkService::Service>>>>>>>>>>>>>>;
// clang-format on

class IkHandlers final : public RawIkService {
 public:
  IkHandlers(Runtime runtime, const Authenticator& authenticator, SceneDirectory& scenes,
             StreamSet& streams, WatchSet& watches)
      : runtime_(runtime),
        authenticator_(authenticator),
        scenes_(scenes),
        streams_(streams),
        watches_(watches),
        router_(runtime, scenes) {}

 private:
  using Context = grpc::CallbackServerContext;
  using Bytes = grpc::ByteBuffer;
  using Reactor = grpc::ServerUnaryReactor;

  // What a unary call needs, where it is parsed, and how soon it is refused as memory fills.
  struct Kind {
    Permission permission;
    WorkerClass worker_class;
    Priority priority;
  };
  static constexpr Kind kRead = {Permission::kRead, WorkerClass::kLight, Priority::kRunning};
  static constexpr Kind kWrite = {Permission::kWrite, WorkerClass::kLight, Priority::kRunning};
  static constexpr Kind kNew = {Permission::kWrite, WorkerClass::kSetup, Priority::kNewWork};
  static constexpr Kind kCheck = {Permission::kRead, WorkerClass::kSetup, Priority::kNewWork};
  // The scene is new work, but its snapshot must be let in whole.
  static constexpr Kind kRestore = {Permission::kWrite, WorkerClass::kSetup, Priority::kRunning};

  // gRPC has no more use for a request's bytes, but would keep them to the end of the call.
  static Bytes& Owned(const Bytes* in) { return *const_cast<Bytes*>(in); }

  // A call that has been let in, and its count against the limit on its kind.
  struct Admitted {
    Caller caller;
    Reservation permit;
  };

  absl::StatusOr<Admitted> Admit(const Context& context, Permission permission,
                                 Resource kind) const {
    absl::StatusOr<Caller> caller = authenticator_.Authenticate(context, permission);
    if (!caller.ok()) return caller.status();
    // Counted here, since gRPC's own limit makes calls wait in silence.
    absl::StatusOr<Reservation> permit = Reservation::Take(caller->quota(), kind);
    if (!permit.ok()) return permit.status();
    return Admitted{*std::move(caller), *std::move(permit)};
  }

  Reactor* StartUnary(Context* context, const Kind& kind, const Bytes* in, Bytes* out,
                      UnaryCall::Handler handler) {
    absl::StatusOr<Admitted> call = Admit(*context, kind.permission, Resource::kCalls);
    if (!call.ok()) return new RefusedCall<Reactor>(call.status());
    return std::make_shared<UnaryCall>(runtime_, *context, std::move(call->caller),
                                       std::move(call->permit), *out)
        ->Start(Owned(in), kind.worker_class, kind.priority, std::move(handler));
  }

  // Parses the request on a worker, and calls `handler(request, call)` there.
  template <typename Request, typename Handler>
  Reactor* Handle(Context* context, const Kind& kind, const Bytes* in, Bytes* out,
                  Handler handler) {
    const auto parse = [handler, priority = kind.priority](RawRequest& raw,
                                                           const CallPointer& call) {
      const auto request = Decode<Request>(raw, call->caller().quota(), priority);
      if (!request.ok()) return call->Answer(request.status());
      handler(*request, call);
    };
    return StartUnary(context, kind, in, out, parse);
  }

  // Answers with `handler(request, scene)`, called on the strand of the request's scene.
  template <typename Request, typename Handler>
  Reactor* HandleInScene(Context* context, const Bytes* in, Bytes* out, Handler handler) {
    const auto find = [this, handler](const auto& request, const CallPointer& call) {
      const absl::StatusOr<SceneName> name = NameFor(call->caller(), request->id());
      if (!name.ok()) return call->Answer(name.status());
      scenes_.Find(*name, nullptr, [handler, request, call](const Found& found) {
        if (!found.ok()) return call->Answer(found.status());
        if (found->taken_up) call->NoteTakenUp();
        found->scene->DispatchRead([handler, request, call](HostedScene& scene) {
          call->Answer(call->HasEnded() ? CallEnded() : handler(*request, scene));
        });
      });
    };
    return Handle<Request>(context, kRead, in, out, find);
  }

  RawStreamReactor* Stream(Context* context) override {
    absl::StatusOr<Caller> caller = authenticator_.Authenticate(*context, Permission::kWrite);
    if (!caller.ok()) return new RefusedCall<RawStreamReactor>(caller.status());
    TenantQuota& quota = caller->quota();
    // It needs no permit: a refusal of its own would be mistaken for the recalled error.
    if (const std::optional<grpc::Status> end = runtime_.stream_errors.Recall(*context, quota)) {
      return new RefusedCall<RawStreamReactor>(*end);
    }
    absl::StatusOr<Reservation> permit = Reservation::Take(quota, Resource::kStreams);
    if (!permit.ok()) {
      runtime_.stream_errors.Keep(*context, quota, ToGrpc(permit.status()));
      return new RefusedCall<RawStreamReactor>(permit.status());
    }
    return std::make_shared<StreamCall>(runtime_, router_, streams_, *context, *std::move(caller),
                                        *std::move(permit))
        ->Start();
  }

  RawWatchReactor* Watch(Context* context, const Bytes* in) override {
    absl::StatusOr<Admitted> call = Admit(*context, Permission::kRead, Resource::kWatches);
    if (!call.ok()) return new RefusedCall<RawWatchReactor>(call.status());
    return std::make_shared<WatchCall>(runtime_, watches_, *context, std::move(call->caller),
                                       std::move(call->permit))
        ->Start(scenes_, Owned(in));
  }

  Reactor* Step(Context* context, const Bytes* in, Bytes* out) override {
    const auto submit = [this](RawRequest& raw, const CallPointer& call) {
      runtime_.drain.RecordStep(runtime_.clock.Now());
      router_.Submit(raw, call, call->served());
    };
    return StartUnary(context, kWrite, in, out, submit);
  }

  Reactor* Solve(Context* context, const Bytes* in, Bytes* out) override {
    const auto solve = [this](const auto& request, const CallPointer& call) {
      StartSolve(runtime_, request, call);
    };
    return Handle<v1::SolveRequest>(context, kNew, in, out, solve);
  }

  Reactor* CreateScene(Context* context, const Bytes* in, Bytes* out) override {
    const auto create = [this](const auto& request, const CallPointer& call) {
      CreateIn(scenes_, request, call);
    };
    return Handle<v1::CreateSceneRequest>(context, kNew, in, out, create);
  }

  Reactor* Restore(Context* context, const Bytes* in, Bytes* out) override {
    const auto restore = [this](const auto& request, const CallPointer& call) {
      RestoreIn(scenes_, request, call);
    };
    return Handle<v1::RestoreRequest>(context, kRestore, in, out, restore);
  }

  Reactor* DeleteScene(Context* context, const Bytes* in, Bytes* out) override {
    const auto remove = [this](const auto& request, const CallPointer& call) {
      const absl::StatusOr<SceneName> name =
          NameFor(call->caller(), request->id(), request->identity());
      if (!name.ok()) return call->Answer(name.status());
      scenes_.Delete(*name, [call](const absl::Status& deleted) {
        deleted.ok() ? call->AnswerWith(v1::DeleteSceneResponse()) : call->Answer(deleted);
      });
    };
    return Handle<v1::DeleteSceneRequest>(context, kWrite, in, out, remove);
  }

  Reactor* GetScene(Context* context, const Bytes* in, Bytes* out) override {
    return HandleInScene<v1::GetSceneRequest>(context, in, out, DescribeScene);
  }

  Reactor* InspectScene(Context* context, const Bytes* in, Bytes* out) override {
    return HandleInScene<v1::InspectSceneRequest>(context, in, out, InspectIn);
  }

  Reactor* Raycast(Context* context, const Bytes* in, Bytes* out) override {
    return HandleInScene<v1::RaycastRequest>(context, in, out, CastIn);
  }

  Reactor* Snapshot(Context* context, const Bytes* in, Bytes* out) override {
    return HandleInScene<v1::SnapshotRequest>(context, in, out, SaveScene);
  }

  Reactor* ListScenes(Context* context, const Bytes* in, Bytes* out) override {
    const auto list = [this](const auto& request, const CallPointer& call) {
      const auto page = scenes_.table().List(call->caller().quota(), *request);
      page.ok() ? call->AnswerWith(*page) : call->Answer(page.status());
    };
    return Handle<v1::ListScenesRequest>(context, kRead, in, out, list);
  }

  Reactor* CheckRig(Context* context, const Bytes* in, Bytes* out) override {
    const auto check = [&options = runtime_.options](const auto& request, const CallPointer& call) {
      call->Answer(CheckIn(request->rig(), call->caller().quota(), options));
    };
    return Handle<v1::CheckRigRequest>(context, kCheck, in, out, check);
  }

  Reactor* GetServerInfo(Context* context, const Bytes* in, Bytes* out) override {
    const auto describe = [this](const auto& /*request*/, const CallPointer& call) {
      call->AnswerWith(DescribeServer(runtime_.options));
    };
    return Handle<v1::GetServerInfoRequest>(context, kRead, in, out, describe);
  }

  const Runtime runtime_;
  const Authenticator& authenticator_;
  SceneDirectory& scenes_;
  StreamSet& streams_;
  WatchSet& watches_;
  TickRouter router_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeIkService(Runtime runtime, const Authenticator& authenticator,
                                             SceneDirectory& scenes, StreamSet& streams,
                                             WatchSet& watches) {
  return std::make_unique<IkHandlers>(runtime, authenticator, scenes, streams, watches);
}

}  // namespace sinew

#include "server/calls/service.h"

#include <string>
#include <utility>

#include "server/calls/solve.h"
#include "server/transport/status.h"
#include "server/transport/wire.h"
#include "sinew/engine/check.h"
#include "sinew/engine/version.h"
#include "solvers/base/limits.h"
#include "solvers/math/simd.h"

namespace sinew {
namespace {

using CallPointer = std::shared_ptr<UnaryCall>;
using Answer = absl::StatusOr<grpc::ByteBuffer>;

// A call that ends as it starts.
template <typename Reactor>
class RefusedCall final : public Reactor {
 public:
  explicit RefusedCall(const absl::Status& reason) : RefusedCall(ToGrpc(reason)) {}
  explicit RefusedCall(const grpc::Status& reason) { this->Finish(reason); }
  void OnDone() override { delete this; }
};

Answer CreateIn(SceneTable& scenes, const Caller& caller, const v1::Scene& description) {
  std::string id = description.id().empty() ? caller.route() : description.id();
  if (id.empty()) id = SceneTable::GenerateId();
  if (absl::Status route = caller.CheckRoute(id); !route.ok()) return route;
  const absl::StatusOr<SceneTable::Created> created = scenes.Add(caller.quota(), id, &description);
  if (!created.ok()) return created.status();

  v1::CreateSceneResponse response;
  *response.mutable_info() = created->scene->Info();
  response.mutable_problems()->Add(created->warnings.begin(), created->warnings.end());
  return Encode(response);
}

// The snapshot is checked whole before any scene is touched.
void RestoreIn(SceneTable& scenes, const v1::RestoreRequest& request, const CallPointer& call) {
  TenantQuota& quota = call->caller().quota();
  const absl::StatusOr<std::shared_ptr<HostedScene>> found =
      scenes.Find(call->caller(), request.id());
  v1::RestoreResponse response;
  if (absl::IsNotFound(found.status())) {
    const auto created = scenes.Add(quota, request.id(), request.snapshot());
    if (!created.ok()) return call->Answer(created.status());
    response.set_last_number(created->scene->Info().last_number());
    return call->Answer(Encode(response));
  }
  if (!found.ok()) return call->Answer(found.status());

  absl::StatusOr<MeteredScene> restored = scenes.Build(quota, request.snapshot());
  if (!restored.ok()) return call->Answer(restored.status());
  response.set_last_number((*restored)->last_number());
  // A task must be copyable.
  const auto engine = std::make_shared<MeteredScene>(*std::move(restored));
  (*found)->Dispatch((*found)->class_for_reads(), [engine, response, call](HostedScene& scene) {
    const absl::Status replaced =
        call->HasEnded() ? CallEnded() : scene.Replace(std::move(*engine));
    call->Answer(replaced.ok() ? Encode(response) : replaced);
  });
}

Answer DescribeScene(const v1::GetSceneRequest& /*request*/, const HostedScene& hosted) {
  return hosted.ReadLarge([&](const Scene& scene) {
    v1::GetSceneResponse response;
    *response.mutable_info() = hosted.Info();
    *response.mutable_scene() = scene.Describe();
    response.mutable_scene()->set_id(hosted.id());
    return Encode(response);
  });
}

Answer InspectIn(const v1::InspectSceneRequest& request, const HostedScene& hosted) {
  return hosted.ReadLarge([&](const Scene& scene) -> Answer {
    const auto& ids = request.sessions();
    absl::StatusOr<v1::Frame> frame =
        scene.Inspect(request.output(), {ids.data(), static_cast<size_t>(ids.size())});
    if (!frame.ok()) return frame.status();
    v1::InspectSceneResponse response;
    *response.mutable_frame() = *std::move(frame);
    return Encode(response);
  });
}

Answer CastIn(const v1::RaycastRequest& request, const HostedScene& hosted) {
  return hosted.Read([&](const Scene& scene) { return Encode(scene.Raycast(request)); });
}

Answer SaveScene(const v1::SnapshotRequest& /*request*/, const HostedScene& hosted) {
  return hosted.ReadLarge([](const Scene& scene) -> Answer {
    absl::StatusOr<std::string> snapshot = scene.Snapshot();
    if (!snapshot.ok()) return snapshot.status();
    v1::SnapshotResponse response;
    response.set_snapshot(*std::move(snapshot));
    response.set_last_number(scene.last_number());
    return Encode(response);
  });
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

}  // namespace

IkHandlers::IkHandlers(Runtime runtime, const Authenticator& authenticator, SceneTable& scenes,
                       StreamSet& streams, WatchSet& watches)
    : runtime_(runtime),
      authenticator_(authenticator),
      scenes_(scenes),
      streams_(streams),
      watches_(watches),
      router_(runtime, scenes) {}

absl::StatusOr<IkHandlers::Admitted> IkHandlers::Admit(const Context& context,
                                                       Permission permission, Resource kind) const {
  absl::StatusOr<Caller> caller = authenticator_.Authenticate(context, permission);
  if (!caller.ok()) return caller.status();
  // Counted here, since gRPC's own limit makes calls wait in silence.
  absl::StatusOr<Reservation> permit = Reservation::Take(caller->quota(), kind);
  if (!permit.ok()) return permit.status();
  return Admitted{*std::move(caller), *std::move(permit)};
}

IkHandlers::Reactor* IkHandlers::StartUnary(Context* context, Permission permission,
                                            WorkerClass worker_class, const Bytes* in, Bytes* out,
                                            UnaryCall::Handler handler) {
  absl::StatusOr<Admitted> call = Admit(*context, permission, Resource::kCalls);
  if (!call.ok()) return new RefusedCall<Reactor>(call.status());
  if (worker_class == WorkerClass::kLight) worker_class = TickRouter::WorkerClassFor(*in, nullptr);
  return UnaryCall::Start(runtime_, std::move(call->caller), std::move(call->permit), worker_class,
                          *in, *out, std::move(handler));
}

template <typename Request, typename Handler>
IkHandlers::Reactor* IkHandlers::Handle(Context* context, Permission permission,
                                        WorkerClass worker_class, const Bytes* in, Bytes* out,
                                        Handler handler) {
  const auto parse = [handler, worker_class](RawRequest& raw, const CallPointer& call) {
    const auto request =
        Decode<Request>(raw.bytes, call->caller().quota(), PriorityOf(worker_class));
    if (!request.ok()) return call->Answer(request.status());
    handler(*request, call);
  };
  return StartUnary(context, permission, worker_class, in, out, parse);
}

template <typename Request, typename Handler>
IkHandlers::Reactor* IkHandlers::HandleInScene(Context* context, Permission permission,
                                               const Bytes* in, Bytes* out, Handler handler) {
  const auto find = [this, handler](const auto& request, const CallPointer& call) {
    const auto found = scenes_.Find(call->caller(), request->id());
    if (!found.ok()) return call->Answer(found.status());
    (*found)->DispatchRead([handler, request, call](HostedScene& scene) {
      call->Answer(call->HasEnded() ? CallEnded() : handler(*request, scene));
    });
  };
  return Handle<Request>(context, permission, WorkerClass::kLight, in, out, find);
}

RawStreamReactor* IkHandlers::Stream(Context* context) {
  absl::StatusOr<Caller> caller = authenticator_.Authenticate(*context, Permission::kWrite);
  if (!caller.ok()) return new RefusedCall<RawStreamReactor>(caller.status());
  TenantQuota& quota = caller->quota();
  // It takes no place: a refusal of its own would be mistaken for the answer.
  if (const std::optional<grpc::Status> end = runtime_.stream_errors.Recall(*context, quota)) {
    return new RefusedCall<RawStreamReactor>(*end);
  }
  absl::StatusOr<Reservation> permit = Reservation::Take(quota, Resource::kStreams);
  if (!permit.ok()) {
    runtime_.stream_errors.Keep(*context, quota, ToGrpc(permit.status()));
    return new RefusedCall<RawStreamReactor>(permit.status());
  }
  return StreamCall::Start(runtime_, router_, streams_, *context, *std::move(caller),
                           *std::move(permit));
}

RawWatchReactor* IkHandlers::Watch(Context* context, const Bytes* in) {
  absl::StatusOr<Admitted> call = Admit(*context, Permission::kRead, Resource::kWatches);
  if (!call.ok()) return new RefusedCall<RawWatchReactor>(call.status());
  return WatchCall::Start(runtime_, scenes_, watches_, *context, std::move(call->caller),
                          std::move(call->permit), *in);
}

IkHandlers::Reactor* IkHandlers::Step(Context* context, const Bytes* in, Bytes* out) {
  const auto submit = [this](RawRequest& raw, const CallPointer& call) {
    stepped_at_ = SteadyClock::now();
    router_.Submit(raw, call, call->scene());
  };
  return StartUnary(context, Permission::kWrite, WorkerClass::kLight, in, out, submit);
}

IkHandlers::Reactor* IkHandlers::Solve(Context* context, const Bytes* in, Bytes* out) {
  const auto solve = [this](const auto& request, const CallPointer& call) {
    StartSolve(runtime_, request, call);
  };
  return Handle<v1::SolveRequest>(context, Permission::kWrite, WorkerClass::kSetup, in, out, solve);
}

IkHandlers::Reactor* IkHandlers::CreateScene(Context* context, const Bytes* in, Bytes* out) {
  const auto create = [this](const auto& request, const CallPointer& call) {
    call->Answer(CreateIn(scenes_, call->caller(), request->scene()));
  };
  return Handle<v1::CreateSceneRequest>(context, Permission::kWrite, WorkerClass::kSetup, in, out,
                                        create);
}

IkHandlers::Reactor* IkHandlers::Restore(Context* context, const Bytes* in, Bytes* out) {
  const auto restore = [this](const auto& request, const CallPointer& call) {
    RestoreIn(scenes_, *request, call);
  };
  return Handle<v1::RestoreRequest>(context, Permission::kWrite, WorkerClass::kSetup, in, out,
                                    restore);
}

IkHandlers::Reactor* IkHandlers::DeleteScene(Context* context, const Bytes* in, Bytes* out) {
  const auto remove = [this](const v1::DeleteSceneRequest&, HostedScene& scene) {
    scenes_.Delete(scene);
    return Encode(v1::DeleteSceneResponse());
  };
  return HandleInScene<v1::DeleteSceneRequest>(context, Permission::kWrite, in, out, remove);
}

IkHandlers::Reactor* IkHandlers::GetScene(Context* context, const Bytes* in, Bytes* out) {
  return HandleInScene<v1::GetSceneRequest>(context, Permission::kRead, in, out, DescribeScene);
}

IkHandlers::Reactor* IkHandlers::InspectScene(Context* context, const Bytes* in, Bytes* out) {
  return HandleInScene<v1::InspectSceneRequest>(context, Permission::kRead, in, out, InspectIn);
}

IkHandlers::Reactor* IkHandlers::Raycast(Context* context, const Bytes* in, Bytes* out) {
  return HandleInScene<v1::RaycastRequest>(context, Permission::kRead, in, out, CastIn);
}

IkHandlers::Reactor* IkHandlers::Snapshot(Context* context, const Bytes* in, Bytes* out) {
  return HandleInScene<v1::SnapshotRequest>(context, Permission::kRead, in, out, SaveScene);
}

IkHandlers::Reactor* IkHandlers::ListScenes(Context* context, const Bytes* in, Bytes* out) {
  const auto list = [this](const auto& request, const CallPointer& call) {
    call->Answer(Encode(scenes_.List(call->caller().quota(), *request)));
  };
  return Handle<v1::ListScenesRequest>(context, Permission::kRead, WorkerClass::kLight, in, out,
                                       list);
}

IkHandlers::Reactor* IkHandlers::CheckRig(Context* context, const Bytes* in, Bytes* out) {
  const auto check = [&options = runtime_.options](const auto& request, const CallPointer& call) {
    call->Answer(Encode(sinew::CheckRig(request->rig(), *options.types, options.engine_limits)));
  };
  return Handle<v1::CheckRigRequest>(context, Permission::kRead, WorkerClass::kSetup, in, out,
                                     check);
}

IkHandlers::Reactor* IkHandlers::GetServerInfo(Context* context, const Bytes* in, Bytes* out) {
  const auto describe = [this](const auto& /*request*/, const CallPointer& call) {
    call->Answer(Encode(DescribeServer(runtime_.options)));
  };
  return Handle<v1::GetServerInfoRequest>(context, Permission::kRead, WorkerClass::kLight, in, out,
                                          describe);
}

}  // namespace sinew

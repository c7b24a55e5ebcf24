#include "server/service/service.h"

#include <string>
#include <utility>

#include "server/service/solve.h"
#include "server/transport/status.h"
#include "server/transport/wire.h"
#include "sinew/engine/check.h"
#include "sinew/engine/version.h"
#include "sinew/v1/service.grpc.pb.h"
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
  IkHandlers(Runtime runtime, const Authenticator& authenticator, SceneTable& scenes,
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

  Reactor* StartUnary(Context* context, Permission permission, WorkerClass worker_class,
                      const Bytes* in, Bytes* out, UnaryCall::Handler handler) {
    absl::StatusOr<Admitted> call = Admit(*context, permission, Resource::kCalls);
    if (!call.ok()) return new RefusedCall<Reactor>(call.status());
    const bool light = worker_class == WorkerClass::kLight;
    return std::make_shared<UnaryCall>(runtime_, std::move(call->caller), std::move(call->permit),
                                       *in, *out)
        ->Start(light ? TickRouter::WorkerClassFor(*in, nullptr) : worker_class,
                std::move(handler));
  }

  // Parses the request on a worker, and calls `handler(request, call)` there.
  template <typename Request, typename Handler>
  Reactor* Handle(Context* context, Permission permission, WorkerClass worker_class,
                  const Bytes* in, Bytes* out, Handler handler) {
    const auto parse = [handler, worker_class](RawRequest& raw, const CallPointer& call) {
      const auto request =
          Decode<Request>(raw.bytes, call->caller().quota(), PriorityOf(worker_class));
      if (!request.ok()) return call->Answer(request.status());
      handler(*request, call);
    };
    return StartUnary(context, permission, worker_class, in, out, parse);
  }

  // Answers with `handler(request, scene)`, called on the strand of the request's scene.
  template <typename Request, typename Handler>
  Reactor* HandleInScene(Context* context, Permission permission, const Bytes* in, Bytes* out,
                         Handler handler) {
    const auto find = [this, handler](const auto& request, const CallPointer& call) {
      const auto found = scenes_.Find(call->caller(), request->id());
      if (!found.ok()) return call->Answer(found.status());
      (*found)->DispatchRead([handler, request, call](HostedScene& scene) {
        call->Answer(call->HasEnded() ? CallEnded() : handler(*request, scene));
      });
    };
    return Handle<Request>(context, permission, WorkerClass::kLight, in, out, find);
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
        ->Start(scenes_, *in);
  }

  Reactor* Step(Context* context, const Bytes* in, Bytes* out) override {
    const auto submit = [this](RawRequest& raw, const CallPointer& call) {
      runtime_.drain.RecordStep(runtime_.clock.Now());
      router_.Submit(raw, call, call->scene());
    };
    return StartUnary(context, Permission::kWrite, WorkerClass::kLight, in, out, submit);
  }

  Reactor* Solve(Context* context, const Bytes* in, Bytes* out) override {
    const auto solve = [this](const auto& request, const CallPointer& call) {
      StartSolve(runtime_, request, call);
    };
    return Handle<v1::SolveRequest>(context, Permission::kWrite, WorkerClass::kSetup, in, out,
                                    solve);
  }

  Reactor* CreateScene(Context* context, const Bytes* in, Bytes* out) override {
    const auto create = [this](const auto& request, const CallPointer& call) {
      call->Answer(CreateIn(scenes_, call->caller(), request->scene()));
    };
    return Handle<v1::CreateSceneRequest>(context, Permission::kWrite, WorkerClass::kSetup, in, out,
                                          create);
  }

  Reactor* Restore(Context* context, const Bytes* in, Bytes* out) override {
    const auto restore = [this](const auto& request, const CallPointer& call) {
      RestoreIn(scenes_, *request, call);
    };
    return Handle<v1::RestoreRequest>(context, Permission::kWrite, WorkerClass::kSetup, in, out,
                                      restore);
  }

  Reactor* DeleteScene(Context* context, const Bytes* in, Bytes* out) override {
    const auto remove = [this](const v1::DeleteSceneRequest&, HostedScene& scene) {
      scenes_.Delete(scene);
      return Encode(v1::DeleteSceneResponse());
    };
    return HandleInScene<v1::DeleteSceneRequest>(context, Permission::kWrite, in, out, remove);
  }

  Reactor* GetScene(Context* context, const Bytes* in, Bytes* out) override {
    return HandleInScene<v1::GetSceneRequest>(context, Permission::kRead, in, out, DescribeScene);
  }

  Reactor* InspectScene(Context* context, const Bytes* in, Bytes* out) override {
    return HandleInScene<v1::InspectSceneRequest>(context, Permission::kRead, in, out, InspectIn);
  }

  Reactor* Raycast(Context* context, const Bytes* in, Bytes* out) override {
    return HandleInScene<v1::RaycastRequest>(context, Permission::kRead, in, out, CastIn);
  }

  Reactor* Snapshot(Context* context, const Bytes* in, Bytes* out) override {
    return HandleInScene<v1::SnapshotRequest>(context, Permission::kRead, in, out, SaveScene);
  }

  Reactor* ListScenes(Context* context, const Bytes* in, Bytes* out) override {
    const auto list = [this](const auto& request, const CallPointer& call) {
      call->Answer(Encode(scenes_.List(call->caller().quota(), *request)));
    };
    return Handle<v1::ListScenesRequest>(context, Permission::kRead, WorkerClass::kLight, in, out,
                                         list);
  }

  Reactor* CheckRig(Context* context, const Bytes* in, Bytes* out) override {
    const auto check = [&options = runtime_.options](const auto& request, const CallPointer& call) {
      call->Answer(Encode(sinew::CheckRig(request->rig(), *options.types, options.engine_limits)));
    };
    return Handle<v1::CheckRigRequest>(context, Permission::kRead, WorkerClass::kSetup, in, out,
                                       check);
  }

  Reactor* GetServerInfo(Context* context, const Bytes* in, Bytes* out) override {
    const auto describe = [this](const auto& /*request*/, const CallPointer& call) {
      call->Answer(Encode(DescribeServer(runtime_.options)));
    };
    return Handle<v1::GetServerInfoRequest>(context, Permission::kRead, WorkerClass::kLight, in,
                                            out, describe);
  }

  const Runtime runtime_;
  const Authenticator& authenticator_;
  SceneTable& scenes_;
  StreamSet& streams_;
  WatchSet& watches_;
  TickRouter router_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeIkService(Runtime runtime, const Authenticator& authenticator,
                                             SceneTable& scenes, StreamSet& streams,
                                             WatchSet& watches) {
  return std::make_unique<IkHandlers>(runtime, authenticator, scenes, streams, watches);
}

}  // namespace sinew

#include "server/service.h"

#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "server/restore.h"
#include "server/status.h"
#include "server/wire.h"
#include "solvers/core/version.h"
#include "solvers/math/simd.h"
#include "solvers/rig/check.h"
#include "solvers/scene/scenario.h"

namespace sinew {
namespace {

using CallPointer = std::shared_ptr<UnaryCall>;

template <typename Response>
absl::StatusOr<grpc::ByteBuffer> EncodeOr(const absl::StatusOr<Response>& response) {
  if (!response.ok()) return response.status();
  return Encode(*response);
}

// A SolveResponse. Each frame is serialised as it comes, so none is copied and the size is known.
absl::StatusOr<grpc::ByteBuffer> SolveScenario(const Runtime& runtime,
                                               const v1::SolveRequest& request,
                                               const UnaryCall& call) {
  if (!request.has_scenario()) {
    return absl::InvalidArgumentError("missing: scenario: give a scene and its ticks");
  }
  const v1::Scenario& scenario = request.scenario();
  const ServerLimits& limits = runtime.options.limits;
  if (const uint64_t ticks = CountTicks(scenario); ticks > limits.solve_ticks) {
    return LimitExceeded("solve_ticks", limits.solve_ticks,
                         absl::StrFormat("this scenario has %d, so use Stream", ticks));
  }
  const absl::StatusOr<std::unique_ptr<Scene>> created =
      SnapshotOf(scenario).empty() ? Scene::Create(scenario.scene(), runtime.scene_options())
                                   : RestoreScene(runtime, SnapshotOf(scenario));
  if (!created.ok()) return created.status();
  Scene& scene = **created;

  std::string response;
  uint64_t characters = 0;
  absl::Status status = ForEachTick(scenario, [&](const v1::Tick& tick) {
    if (call.HasEnded()) return CallEnded();
    Stopwatch watch;
    const absl::StatusOr<const v1::Frame*> frame = scene.Step(tick);
    if (!frame.ok()) return frame.status();
    runtime.metrics.solve_seconds.Observe(watch.Lap());
    runtime.metrics.CountTick(scene.stats(), **frame);

    characters += scene.session_count();
    if (characters > limits.solve_characters) {
      return LimitExceeded("solve_characters", limits.solve_characters, "use Stream");
    }
    if (!AppendField(v1::SolveResponse::kFramesFieldNumber, **frame, limits.solve_response_bytes,
                     response)) {
      return LimitExceeded("solve_response_bytes", limits.solve_response_bytes,
                           "ask for less output, or use Stream");
    }
    runtime.metrics.encode_seconds.Observe(watch.Lap());
    return absl::OkStatus();
  });
  if (!status.ok()) return status;
  return ToByteBuffer(std::move(response));
}

absl::StatusOr<v1::CreateSceneResponse> CreateIn(SceneTable& scenes, const v1::Scene& description) {
  const std::string id = description.id().empty() ? SceneTable::MakeUpId() : description.id();
  const absl::StatusOr<SceneTable::Created> created = scenes.Create(id, description);
  if (!created.ok()) return created.status();

  v1::CreateSceneResponse response;
  *response.mutable_info() = created->scene->Info();
  response.mutable_problems()->Add(created->warnings.begin(), created->warnings.end());
  return response;
}

// The snapshot is checked whole before any scene is touched.
void RestoreIn(SceneTable& scenes, const Runtime& runtime, const v1::RestoreRequest& request,
               const CallPointer& call) {
  const absl::StatusOr<std::shared_ptr<HostedScene>> found = scenes.Find(request.id());
  v1::RestoreResponse response;
  if (absl::IsNotFound(found.status())) {
    const auto created =
        scenes.Add(request.id(), [&] { return RestoreScene(runtime, request.snapshot()); });
    if (!created.ok()) return call->Answer(created.status());
    response.set_last_number(created->scene->Info().last_number());
    return call->Answer(Encode(response));
  }
  if (!found.ok()) return call->Answer(found.status());

  absl::StatusOr<std::unique_ptr<Scene>> restored = RestoreScene(runtime, request.snapshot());
  if (!restored.ok()) return call->Answer(restored.status());
  response.set_last_number((*restored)->last_number());
  // A task must be copyable.
  const auto engine = std::make_shared<std::unique_ptr<Scene>>(*std::move(restored));
  (*found)->InTurn([engine, response, call](HostedScene& scene) {
    const absl::Status replaced =
        call->HasEnded() ? CallEnded() : scene.Replace(std::move(*engine));
    call->Answer(replaced.ok() ? Encode(response) : replaced);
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
  for (const auto& [name, value] : kNamedServerLimits) {
    limits[std::string(name)] = options.limits.*value;
  }
  for (const auto& [name, factory] : options.types->processors) info.add_processor_types(name);
  for (const auto& [name, factory] : options.types->solvers) info.add_solver_types(name);
  return info;
}

}  // namespace

IkHandlers::IkHandlers(Runtime runtime)
    : runtime_(runtime), scenes_(runtime), router_(runtime, scenes_), streams_(runtime) {}

template <typename Request, typename Handler>
IkHandlers::Reactor* IkHandlers::Handle(const Bytes* in, Bytes* out, Handler handler) {
  const auto parse = [this, handler](Arrival& arrival, const CallPointer& call) {
    const auto request = Decode<Request>(arrival.bytes, runtime_.options.limits);
    if (!request.ok()) return call->Answer(request.status());
    handler(**request, call);
  };
  return UnaryCall::Start(runtime_, open_calls_, *in, *out, parse);
}

template <typename Request, typename Handler>
IkHandlers::Reactor* IkHandlers::HandleInScene(const Bytes* in, Bytes* out, Handler handler) {
  return Handle<Request>(in, out, [this, handler](const Request& request, const CallPointer& call) {
    const absl::StatusOr<std::shared_ptr<HostedScene>> found = scenes_.Find(request.id());
    if (!found.ok()) return call->Answer(found.status());
    (*found)->InTurn(
        [handler, request, call](HostedScene& scene) { call->Answer(handler(request, scene)); });
  });
}

RawStreamReactor* IkHandlers::Stream(Context* context) {
  return StreamCall::Start(runtime_, router_, streams_, *context);
}

IkHandlers::Reactor* IkHandlers::Step(Context* /*context*/, const Bytes* in, Bytes* out) {
  const auto submit = [this](Arrival& arrival, const CallPointer& call) {
    std::shared_ptr<HostedScene> scene;
    router_.Submit(arrival, call, scene);
  };
  return UnaryCall::Start(runtime_, open_calls_, *in, *out, submit);
}

IkHandlers::Reactor* IkHandlers::Solve(Context* /*context*/, const Bytes* in, Bytes* out) {
  return Handle<v1::SolveRequest>(in, out, [this](const auto& request, const auto& call) {
    call->Answer(SolveScenario(runtime_, request, *call));
  });
}

IkHandlers::Reactor* IkHandlers::CreateScene(Context* /*context*/, const Bytes* in, Bytes* out) {
  return Handle<v1::CreateSceneRequest>(in, out, [this](const auto& request, const auto& call) {
    call->Answer(EncodeOr(CreateIn(scenes_, request.scene())));
  });
}

IkHandlers::Reactor* IkHandlers::GetScene(Context* /*context*/, const Bytes* in, Bytes* out) {
  return HandleInScene<v1::GetSceneRequest>(
      in, out, [](const auto&, const HostedScene& scene) { return EncodeOr(scene.Describe()); });
}

IkHandlers::Reactor* IkHandlers::InspectScene(Context* /*context*/, const Bytes* in, Bytes* out) {
  return HandleInScene<v1::InspectSceneRequest>(in, out,
                                                [](const auto& request, const HostedScene& scene) {
                                                  return EncodeOr(scene.Inspect(request));
                                                });
}

IkHandlers::Reactor* IkHandlers::Raycast(Context* /*context*/, const Bytes* in, Bytes* out) {
  const auto cast = [](const auto& request, const HostedScene& scene) {
    return EncodeOr(scene.Raycast(request));
  };
  return HandleInScene<v1::RaycastRequest>(in, out, cast);
}

RawWatchReactor* IkHandlers::Watch(Context* context, const Bytes* in) {
  return WatchCall::Start(runtime_, scenes_, watches_, *context, *in);
}

IkHandlers::Reactor* IkHandlers::Snapshot(Context* /*context*/, const Bytes* in, Bytes* out) {
  return HandleInScene<v1::SnapshotRequest>(
      in, out, [](const auto&, const HostedScene& scene) { return EncodeOr(scene.Snapshot()); });
}

IkHandlers::Reactor* IkHandlers::Restore(Context* /*context*/, const Bytes* in, Bytes* out) {
  return Handle<v1::RestoreRequest>(in, out, [this](const auto& request, const auto& call) {
    RestoreIn(scenes_, runtime_, request, call);
  });
}

IkHandlers::Reactor* IkHandlers::ListScenes(Context* /*context*/, const Bytes* in, Bytes* out) {
  return Handle<v1::ListScenesRequest>(in, out, [this](const auto& request, const auto& call) {
    call->Answer(EncodeOr(scenes_.List(request)));
  });
}

IkHandlers::Reactor* IkHandlers::DeleteScene(Context* /*context*/, const Bytes* in, Bytes* out) {
  return HandleInScene<v1::DeleteSceneRequest>(in, out, [this](const auto&, HostedScene& scene) {
    scenes_.Delete(scene);
    return Encode(v1::DeleteSceneResponse());
  });
}

IkHandlers::Reactor* IkHandlers::CheckRig(Context* /*context*/, const Bytes* in, Bytes* out) {
  return Handle<v1::CheckRigRequest>(in, out, [this](const auto& request, const auto& call) {
    const ServerOptions& options = runtime_.options;
    call->Answer(Encode(sinew::CheckRig(request.rig(), *options.types, options.engine_limits)));
  });
}

IkHandlers::Reactor* IkHandlers::GetServerInfo(Context* /*context*/, const Bytes* in, Bytes* out) {
  return Handle<v1::GetServerInfoRequest>(in, out, [this](const auto&, const auto& call) {
    call->Answer(Encode(DescribeServer(runtime_.options)));
  });
}

}  // namespace sinew

#include "server/service/solve.h"

#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "server/scenes/metered_scene.h"
#include "server/transport/status.h"
#include "sinew/engine/scenario.h"
#include "solvers/format/fields.h"

namespace sinew {
namespace {

struct SolveJob {
  absl::Status Step(const v1::Tick& tick);

  Runtime runtime;
  std::shared_ptr<const v1::SolveRequest> request;
  std::shared_ptr<UnaryCall> call;
  ScenarioTicks ticks;
  std::shared_ptr<MeteredScene> engine;
  Reservation response_memory;
  // A SolveResponse. Each frame is serialised as it comes, so none is copied and the size is known.
  std::string response;
  uint64_t characters = 0;
};

absl::Status SolveJob::Step(const v1::Tick& tick) {
  if (call->HasEnded()) return CallEnded();
  if (absl::Status token = call->caller().CheckToken(); !token.ok()) return token;
  const TenantQuota& quota = call->caller().quota();
  Stopwatch watch;
  const absl::StatusOr<const v1::Frame*> frame = engine->Step(tick);
  if (!frame.ok()) return frame.status();
  runtime.metrics.solve_seconds.Observe(watch.Lap());
  runtime.metrics.CountTick(engine->scene().stats(), **frame);

  characters += engine->scene().session_count();
  if (characters > quota.limits().solve_characters) {
    return quota.Refuse(&ServerLimits::solve_characters, "use Stream");
  }
  const size_t frame_bytes = (*frame)->ByteSizeLong();
  const size_t size = response.size() +
                      FieldHead(v1::SolveResponse::kFramesFieldNumber, frame_bytes).size() +
                      frame_bytes;
  if (size > quota.limits().solve_response_bytes) {
    return quota.Refuse(&ServerLimits::solve_response_bytes, "ask for less output, or use Stream");
  }
  // As it grows, it is copied.
  if (absl::Status room = response_memory.Add(2 * (size - response.size()), Priority::kNewWork);
      !room.ok())
    return room;
  AppendField(v1::SolveResponse::kFramesFieldNumber, **frame, response);
  runtime.metrics.encode_seconds.Observe(watch.Lap());
  return absl::OkStatus();
}

void RunSlice(const std::shared_ptr<SolveJob>& job) {
  constexpr std::chrono::milliseconds kSlice(10);
  const SteadyClock::time_point end = SteadyClock::now() + kSlice;
  do {
    const v1::Tick* tick = job->ticks.Next();
    if (tick == nullptr) {
      return job->call->Answer(Encode(v1::SolveResponse(), {std::move(job->response_memory)},
                                      {.bytes = std::move(job->response)}));
    }
    if (absl::Status stepped = job->Step(*tick); !stepped.ok()) return job->call->Answer(stepped);
  } while (SteadyClock::now() < end);
  job->runtime.workers.Post(WorkQueue::For(&job->call->caller().quota(), WorkerClass::kSetup),
                            [job] { RunSlice(job); });
}

absl::StatusOr<ScenarioTicks> TicksToSolve(const v1::SolveRequest& request,
                                           const TenantQuota& quota) {
  if (!request.has_scenario()) {
    return absl::InvalidArgumentError("missing: scenario: give a scene and its ticks");
  }
  if (const uint64_t ticks = CountTicks(request.scenario()); ticks > quota.limits().solve_ticks) {
    return quota.Refuse(&ServerLimits::solve_ticks,
                        absl::StrFormat("this scenario has %d, so use Stream", ticks));
  }
  return ScenarioTicks::Of(request.scenario());
}

}  // namespace

void StartSolve(Runtime runtime, std::shared_ptr<const v1::SolveRequest> request,
                std::shared_ptr<UnaryCall> call) {
  if (runtime.drain.begun()) return call->Answer(ServerDraining());
  TenantQuota& quota = call->caller().quota();
  absl::StatusOr<ScenarioTicks> ticks = TicksToSolve(*request, quota);
  if (!ticks.ok()) return call->Answer(ticks.status());

  const std::string& snapshot = SnapshotOf(request->scenario());
  auto engine = MeteredScene::Build(
      runtime, quota,
      snapshot.empty() ? SceneSource(&request->scenario().scene()) : SceneSource(snapshot));
  if (!engine.ok()) return call->Answer(engine.status());
  call->OnCancelled([scene = std::weak_ptr(*engine)] {
    if (const auto running = scene.lock()) running->Stop();
  });
  RunSlice(std::make_shared<SolveJob>(SolveJob{runtime, std::move(request), std::move(call),
                                               *std::move(ticks), *std::move(engine),
                                               Reservation(quota, Resource::kMemory)}));
}

}  // namespace sinew

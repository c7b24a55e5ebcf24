#include "server/calls/tick_router.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "server/transport/status.h"
#include "server/transport/wire.h"
#include "solvers/base/text.h"

namespace sinew {
namespace {

size_t Fingerprint(const v1::Tick& tick) {
  if (!tick.has_open()) return std::hash<std::string>()(tick.restore());
  std::string bytes;
  AppendField(v1::Tick::kOpenFieldNumber, tick.open(), UINT64_MAX, bytes);
  return std::hash<std::string>()(bytes);
}

// The last tick's time says nothing about that of one which compiles, spawns or saves.
bool IsRoutine(const v1::Tick& tick) {
  const auto spawns = [](const v1::Block& block) { return !block.spawn().empty(); };
  return tick.rigs().empty() && !tick.has_ground() && !OpensAScene(tick) && !tick.snapshot() &&
         tick.spawn().empty() && std::ranges::none_of(tick.blocks(), spawns);
}

absl::Status CheckHeartbeat(const v1::Tick& tick) {
  constexpr std::array kAllowed = {v1::Tick::kHeartbeatFieldNumber, v1::Tick::kSceneFieldNumber,
                                   v1::Tick::kOpenFieldNumber, v1::Tick::kRestoreFieldNumber,
                                   v1::Tick::kSnapshotFieldNumber};
  if (!tick.heartbeat()) return absl::OkStatus();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::Tick::GetReflection()->ListFields(tick, &fields);
  for (const auto* field : fields) {
    if (std::ranges::count(kAllowed, field->number()) > 0) continue;
    return absl::InvalidArgumentError(
        absl::StrFormat("conflict: %s: a heartbeat applies nothing; send this in a tick of its own",
                        field->name()));
  }
  return absl::OkStatus();
}

}  // namespace

struct TickRouter::TickJob {
  std::shared_ptr<v1::Tick> tick;
  std::shared_ptr<TickSource> source;
  size_t wire_bytes;
  bool on_transport;
  double thread_wait;
  Stopwatch scene_wait;
};

WorkerClass TickRouter::WorkerClassFor(const grpc::ByteBuffer& bytes, HostedScene* scene) {
  if (bytes.Length() > kSmallMessageBytes) return WorkerClass::kHeavy;
  return scene == nullptr ? WorkerClass::kLight : scene->load_meter().class_for_ticks();
}

void TickRouter::Submit(RawRequest& raw, std::shared_ptr<TickSource> source,
                        std::shared_ptr<HostedScene>& scene) {
  const double thread_wait = raw.waiting.Lap();
  const size_t wire_bytes = raw.bytes.Length();
  absl::StatusOr<std::shared_ptr<v1::Tick>> tick =
      Decode<v1::Tick>(raw.bytes, source->caller().quota());
  if (!tick.ok()) return source->Answer(tick.status());
  if (absl::Status heartbeat = CheckHeartbeat(**tick); !heartbeat.ok())
    return source->Answer(heartbeat);
  runtime_.metrics.decode_seconds.Observe(raw.waiting.Lap());

  const bool compiles = scene == nullptr && OpensAScene(**tick);
  TickJob job = {*std::move(tick), std::move(source), wire_bytes, raw.on_transport, thread_wait};
  if (!compiles) return RouteAndDispatch(std::move(job), scene);
  runtime_.workers.Post(WorkerClass::kSetup, [this, job, &scene] { RouteAndDispatch(job, scene); });
}

void TickRouter::RouteAndDispatch(TickJob job, std::shared_ptr<HostedScene>& scene) {
  // A player who joins a match, or a platform that moves, is under this.
  constexpr size_t kSlightChangeBytes = 16 << 10;
  if (job.source->HasEnded()) return job.source->Answer(CallEnded());
  const absl::StatusOr<std::shared_ptr<HostedScene>> routed =
      Route(job.source->caller(), *job.tick, scene);
  if (!routed.ok()) return job.source->Answer(routed.status());
  const std::shared_ptr<HostedScene>& hosted = *routed;
  scene = hosted;

  const bool routine = IsRoutine(*job.tick);
  WorkerClass worker_class =
      job.tick->snapshot() ? hosted->class_for_reads() : hosted->load_meter().class_for_ticks();
  if (!routine && job.wire_bytes > kSlightChangeBytes) worker_class = WorkerClass::kHeavy;
  const bool leave_transport = job.on_transport && !routine;
  auto run = [this, job = std::move(job)](HostedScene& target) mutable { Run(job, target); };
  if (!leave_transport) return hosted->Dispatch(worker_class, std::move(run));
  runtime_.workers.Post(worker_class, [hosted, worker_class, run = std::move(run)] {
    hosted->Dispatch(worker_class, run);
  });
}

void TickRouter::Run(TickJob& job, HostedScene& scene) {
  runtime_.metrics.queue_seconds.Observe(job.thread_wait + job.scene_wait.Lap());
  absl::StatusOr<grpc::ByteBuffer> frame = scene.Step(*job.tick, job.source);
  // A refused tick leaves nothing behind. A cancelled one may have its retry next in line.
  const bool refused = !frame.ok() && !absl::IsCancelled(frame.status());
  if (refused && OpensAScene(*job.tick) && scene.IsUnused()) scenes_.Delete(scene);
  job.source->Answer(std::move(frame));
}

std::unique_lock<std::mutex> TickRouter::TryRunInline(const RawRequest& raw, HostedScene* scene) {
  if (scene == nullptr || !scene->load_meter().quick() || raw.bytes.Length() > kSmallMessageBytes) {
    return {};
  }
  return {inline_mutex_, std::try_to_lock};
}

absl::StatusOr<std::shared_ptr<HostedScene>> TickRouter::Route(
    const Caller& caller, const v1::Tick& tick, const std::shared_ptr<HostedScene>& served) {
  const std::string& opened = tick.open().id();
  const std::string& named = tick.scene().empty() ? opened : tick.scene();
  if (!opened.empty() && opened != named) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "conflict: open.id: it is %s, but `scene` is %s; give one, or the same twice",
        Quoted(opened), Quoted(named)));
  }

  if (tick.has_open() && !tick.restore().empty()) {
    return absl::InvalidArgumentError(
        "conflict: restore: the tick has `open` too, and each creates the scene; keep one");
  }

  if (served != nullptr) {
    if (!named.empty() && named != served->id()) {
      return absl::InvalidArgumentError(
          absl::StrFormat("conflict: scene: this stream serves %s; open another stream for %s",
                          Quoted(served->id()), Quoted(named)));
    }
    if (OpensAScene(tick) && served->fingerprint() != Fingerprint(tick)) {
      return SceneExists(served->id());
    }
    return served;
  }

  if (named.empty()) {
    return absl::InvalidArgumentError(
        "missing: scene: name the scene in a Step, and in a stream's first tick");
  }
  return OpensAScene(tick) ? Open(caller, named, tick) : scenes_.Find(caller, named);
}

absl::StatusOr<std::shared_ptr<HostedScene>> TickRouter::Open(const Caller& caller,
                                                              const std::string& id,
                                                              const v1::Tick& tick) {
  if (absl::Status route = caller.CheckRoute(id); !route.ok()) return route;
  const size_t fingerprint = Fingerprint(tick);
  using Source = SceneTable::Source;
  absl::StatusOr<SceneTable::Created> created =
      scenes_.Add(caller.quota(), id,
                  tick.has_open() ? Source(&tick.open()) : Source(tick.restore()), fingerprint);
  if (created.ok()) return std::move(created->scene);

  // The same `open` again may be a retry. The scene can tell, by the tick's number.
  if (absl::IsAlreadyExists(created.status())) {
    absl::StatusOr<std::shared_ptr<HostedScene>> existing = scenes_.Find(caller, id);
    if (existing.ok() && (*existing)->fingerprint() == fingerprint) return existing;
  }
  return created.status();
}

}  // namespace sinew

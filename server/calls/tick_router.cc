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
#include "solvers/base/text.h"
#include "solvers/format/seal.h"

namespace sinew {
namespace {

constexpr size_t kIdentityBytes = 64;

uint64_t Fingerprint(const v1::Tick& tick) {
  const std::hash<std::string> hash;
  return tick.has_open() ? hash(SortedBytes(tick.open())) : hash(tick.restore());
}

bool IsRetryOfOpening(const v1::Tick& tick, const HostedScene& scene) {
  const Lineage lineage = scene.lineage();
  return lineage.has_fingerprint() && lineage.fingerprint() == Fingerprint(tick);
}

// The last tick's time says nothing about that of one which compiles, spawns or saves.
bool IsRoutine(const v1::Tick& tick) {
  const auto spawns = [](const v1::Block& block) { return !block.spawn().empty(); };
  return tick.rigs().empty() && !tick.has_ground() && !OpensAScene(tick) && !tick.snapshot() &&
         tick.spawn().empty() && std::ranges::none_of(tick.blocks(), spawns);
}

absl::Status CheckHeartbeat(const v1::Tick& tick) {
  constexpr std::array kAllowed = {v1::Tick::kHeartbeatFieldNumber, v1::Tick::kSceneFieldNumber,
                                   v1::Tick::kOpenFieldNumber,      v1::Tick::kRestoreFieldNumber,
                                   v1::Tick::kSnapshotFieldNumber,  v1::Tick::kClaimFieldNumber};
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

// The id that the tick gives. A stream that serves a scene needs none.
absl::StatusOr<std::string> SceneIdOf(const v1::Tick& tick, const HostedScene* served) {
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
  if (served == nullptr) {
    if (!named.empty()) return named;
    return absl::InvalidArgumentError(
        "missing: scene: name the scene in a Step, and in a stream's first tick");
  }
  if (!named.empty() && named != served->id()) {
    return absl::InvalidArgumentError(
        absl::StrFormat("conflict: scene: this stream serves %s; open another stream for %s",
                        Quoted(served->id()), Quoted(named)));
  }
  if (OpensAScene(tick) && !IsRetryOfOpening(tick, *served)) return SceneExists(served->id());
  return std::string();
}

}  // namespace

absl::StatusOr<SceneName> NameFor(const Caller& caller, const std::string& id,
                                  const std::string& identity) {
  if (id.empty()) return absl::InvalidArgumentError("missing: id: give the scene's id");
  if (identity.size() > kIdentityBytes) {
    return absl::InvalidArgumentError(
        absl::StrFormat("out-of-range: identity: it has %d bytes; give at most %d", identity.size(),
                        kIdentityBytes));
  }
  if (absl::Status route = caller.CheckRoute(id); !route.ok()) return route;
  return SceneName{caller.quota(), id, identity};
}

struct TickRouter::TickJob {
  // The tick is freed first, since the client may send the next as soon as it hears.
  void Answer(absl::StatusOr<Reply> answer) {
    tick.reset();
    source->Answer(std::move(answer));
  }

  std::shared_ptr<v1::Tick> tick;
  std::shared_ptr<TickSource> source;
  Served& served;
  size_t wire_bytes;
  bool on_transport;
  double thread_wait;
  Stopwatch scene_wait;
};

WorkQueue TickRouter::QueueFor(const RawRequest& raw, const Caller& caller, HostedScene* scene) {
  const bool large = raw.bytes.Length() > kSmallMessageBytes;
  if (scene != nullptr) return scene->load_meter().QueueForTicks(large);
  return WorkQueue::For(&caller.quota(), large ? WorkerClass::kHeavy : WorkerClass::kLight);
}

void TickRouter::Submit(RawRequest& raw, std::shared_ptr<TickSource> source, Served& served) {
  const ScenePointer scene = served.scene;
  const double thread_wait = raw.waiting.Lap();
  const size_t wire_bytes = raw.bytes.Length();
  // Only this is billed here. The worker that gets the tick may take this thread's core, and the
  // scene would then pay for its tick twice.
  absl::StatusOr<std::shared_ptr<v1::Tick>> tick = [&] {
    const Workers::Billing billing(scene != nullptr ? &scene->load_meter().busy() : nullptr);
    return Decode<v1::Tick>(raw, source->caller().quota());
  }();
  if (!tick.ok()) return source->Answer(tick.status());
  runtime_.metrics.decode_seconds.Observe(raw.waiting.Lap());

  const Job job = std::make_shared<TickJob>(TickJob{*std::move(tick), std::move(source), served,
                                                    wire_bytes, raw.on_transport, thread_wait});
  if (absl::Status heartbeat = CheckHeartbeat(*job->tick); !heartbeat.ok())
    return job->Answer(heartbeat);
  const absl::StatusOr<std::string> id = SceneIdOf(*job->tick, scene.get());
  if (!id.ok()) return job->Answer(id.status());
  scene != nullptr ? Dispatch(job) : Route(job, *id);
}

void TickRouter::Route(const Job& job, const std::string& id) {
  v1::Tick& tick = *job->tick;
  const v1::Claim* claim = tick.has_claim() ? &tick.claim() : nullptr;
  if (claim != nullptr && (claim->identity().empty() || claim->epoch() == 0)) {
    return job->Answer(
        absl::InvalidArgumentError("missing: claim: give an identity, and an epoch from 1"));
  }
  absl::StatusOr<SceneName> name = NameFor(job->source->caller(), id, tick.claim().identity());
  if (!name.ok()) return job->Answer(name.status());
  name->writes = true;

  const auto arrive = [this, job, &tick, claim](absl::StatusOr<SceneDirectory::Found> found) {
    if (!found.ok()) return job->Answer(found.status());
    if (found->taken_up) job->source->NoteTakenUp();
    if (claim != nullptr) {
      job->served.hold = {claim->epoch(), v1::Placement()};
      job->served.hold.placement->set_server(runtime_.instance);
      job->served.hold.placement->set_took_over(!found->created);
    }
    if (!found->created && tick.claim().has_answered()) {
      tick.clear_open();
      tick.clear_restore();
    } else if (!found->created && claim == nullptr && OpensAScene(tick) &&
               !IsRetryOfOpening(tick, *found->scene)) {
      return job->Answer(SceneExists(found->scene->id()));
    }
    job->served.scene = std::move(found->scene);
    Dispatch(job);
  };
  if (!OpensAScene(tick)) return scenes_.Find(*name, claim, arrive);

  Lineage lineage;
  lineage.set_identity(tick.claim().identity());
  lineage.set_epoch(tick.claim().epoch());
  if (claim == nullptr) lineage.set_fingerprint(Fingerprint(tick));
  scenes_.Open(*name, tick.has_open() ? SceneSource(&tick.open()) : SceneSource(tick.restore()),
               claim, lineage, arrive);
}

void TickRouter::Dispatch(const Job& job) {
  // A player who joins a match, or a platform that moves, is under this.
  constexpr size_t kSlightChangeBytes = 16 << 10;
  const ScenePointer scene = job->served.scene;
  const bool routine = IsRoutine(*job->tick);
  const bool heavy = !routine && job->wire_bytes > kSlightChangeBytes;
  const WorkQueue queue = job->tick->snapshot() && !heavy
                              ? scene->QueueForReads()
                              : scene->load_meter().QueueForTicks(heavy);
  const auto run = [this, job](HostedScene& target) { Run(*job, target); };
  if (routine || !job->on_transport) return scene->Dispatch(queue, run);
  runtime_.workers.Post(queue, [scene, queue, run] { scene->Dispatch(queue, run); });
}

void TickRouter::Run(TickJob& job, HostedScene& scene) {
  runtime_.metrics.queue_seconds.Observe(job.thread_wait + job.scene_wait.Lap());
  absl::StatusOr<Reply> frame = scene.Step(*job.tick, job.source, job.served.hold);
  // A refused tick leaves nothing behind. One that was cancelled or overtaken may have its retry
  // next in line.
  const bool refused =
      !frame.ok() && !absl::IsCancelled(frame.status()) && !absl::IsUnavailable(frame.status());
  if (refused && OpensAScene(*job.tick) && scene.IsUnused()) {
    scenes_.table().Remove(scene.shared_from_this(), SceneTable::Ending::kDropped);
    scene.Close();
  }
  job.Answer(std::move(frame));
}

std::unique_lock<std::mutex> TickRouter::TryRunInline(const RawRequest& raw, HostedScene* scene) {
  if (scene == nullptr || !scene->load_meter().quick() || raw.bytes.Length() > kSmallMessageBytes) {
    return {};
  }
  return {inline_mutex_, std::try_to_lock};
}

}  // namespace sinew

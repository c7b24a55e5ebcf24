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

struct TickRouter::Errand {
  std::shared_ptr<v1::Tick> tick;
  std::shared_ptr<TickSource> source;
  size_t wire_bytes;
  bool on_transport;
  double thread_wait;
  Stopwatch scene_wait;
};

Duty TickRouter::DutyFor(const grpc::ByteBuffer& bytes, HostedScene* scene) {
  if (bytes.Length() > kSmallMessageBytes) return Duty::kHeavy;
  return scene == nullptr ? Duty::kLight : scene->pace().duty();
}

void TickRouter::Submit(Arrival& arrival, std::shared_ptr<TickSource> source,
                        std::shared_ptr<HostedScene>& scene) {
  const double thread_wait = arrival.waiting.Lap();
  const size_t wire_bytes = arrival.bytes.Length();
  absl::StatusOr<std::shared_ptr<v1::Tick>> tick =
      Decode<v1::Tick>(arrival.bytes, source->caller().account());
  if (!tick.ok()) return source->Answer(tick.status());
  if (absl::Status beat = CheckHeartbeat(**tick); !beat.ok()) return source->Answer(beat);
  runtime_.metrics.decode_seconds.Observe(arrival.waiting.Lap());

  const bool compiles = scene == nullptr && OpensAScene(**tick);
  Errand errand = {*std::move(tick), std::move(source), wire_bytes, arrival.on_transport,
                   thread_wait};
  if (!compiles) return Deliver(std::move(errand), scene);
  runtime_.workers.Post(Duty::kSetup, [this, errand, &scene] { Deliver(errand, scene); });
}

void TickRouter::Deliver(Errand errand, std::shared_ptr<HostedScene>& scene) {
  // A player who joins a match, or a platform that moves, is under this.
  constexpr size_t kSlightChangeBytes = 16 << 10;
  if (errand.source->HasEnded()) return errand.source->Answer(CallEnded());
  const absl::StatusOr<std::shared_ptr<HostedScene>> routed =
      Route(errand.source->caller(), *errand.tick, scene);
  if (!routed.ok()) return errand.source->Answer(routed.status());
  const std::shared_ptr<HostedScene>& hosted = *routed;
  scene = hosted;

  const bool routine = IsRoutine(*errand.tick);
  Duty duty = errand.tick->snapshot() ? hosted->reading_duty() : hosted->pace().duty();
  if (!routine && errand.wire_bytes > kSlightChangeBytes) duty = Duty::kHeavy;
  const bool leave_transport = errand.on_transport && !routine;
  auto run = [this, errand = std::move(errand)](HostedScene& turn) mutable { Run(errand, turn); };
  if (!leave_transport) return hosted->InTurn(duty, std::move(run));
  runtime_.workers.Post(duty, [hosted, duty, run = std::move(run)] { hosted->InTurn(duty, run); });
}

void TickRouter::Run(Errand& errand, HostedScene& scene) {
  runtime_.metrics.queue_seconds.Observe(errand.thread_wait + errand.scene_wait.Lap());
  absl::StatusOr<grpc::ByteBuffer> frame = scene.Step(*errand.tick, errand.source);
  // A refused tick leaves nothing behind. A cancelled one may have its retry next in line.
  const bool refused = !frame.ok() && !absl::IsCancelled(frame.status());
  if (refused && OpensAScene(*errand.tick) && scene.IsUnused()) scenes_.Delete(scene);
  errand.source->Answer(std::move(frame));
}

std::unique_lock<std::mutex> TickRouter::TryShortcut(const Arrival& arrival, HostedScene* scene) {
  if (scene == nullptr || !scene->pace().quick() || arrival.bytes.Length() > kSmallMessageBytes) {
    return {};
  }
  return {shortcut_, std::try_to_lock};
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
    if (OpensAScene(tick) && served->opening() != Fingerprint(tick)) {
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
  const size_t opening = Fingerprint(tick);
  using Source = SceneTable::Source;
  absl::StatusOr<SceneTable::Created> created =
      scenes_.Add(caller.account(), id,
                  tick.has_open() ? Source(&tick.open()) : Source(tick.restore()), opening);
  if (created.ok()) return std::move(created->scene);

  // The same `open` again may be a retry. The scene can tell, by the tick's number.
  if (absl::IsAlreadyExists(created.status())) {
    absl::StatusOr<std::shared_ptr<HostedScene>> existing = scenes_.Find(caller, id);
    if (existing.ok() && (*existing)->opening() == opening) return existing;
  }
  return created.status();
}

}  // namespace sinew

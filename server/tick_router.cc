#include "server/tick_router.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "server/restore.h"
#include "server/wire.h"
#include "solvers/core/text.h"

namespace sinew {
namespace {

size_t Fingerprint(const v1::Tick& tick) {
  if (!tick.has_open()) return std::hash<std::string>()(tick.restore());
  std::string bytes;
  AppendField(v1::Tick::kOpenFieldNumber, tick.open(), UINT64_MAX, bytes);
  return std::hash<std::string>()(bytes);
}

// The last tick's time says nothing about that of one which compiles or spawns.
bool IsRoutine(const v1::Tick& tick) {
  const auto spawns = [](const v1::Block& block) { return !block.spawn().empty(); };
  return tick.rigs().empty() && !tick.has_ground() && tick.restore().empty() &&
         tick.spawn().empty() && std::ranges::none_of(tick.blocks(), spawns);
}

}  // namespace

void TickRouter::Submit(Arrival& arrival, std::shared_ptr<TickSource> source,
                        std::shared_ptr<HostedScene>& scene) {
  const double thread_wait = arrival.waiting.Lap();
  absl::StatusOr<std::shared_ptr<const v1::Tick>> decoded =
      Decode<v1::Tick>(arrival.bytes, runtime_.options.limits);
  if (!decoded.ok()) return source->Answer(decoded.status());
  runtime_.metrics.decode_seconds.Observe(arrival.waiting.Lap());

  const absl::StatusOr<std::shared_ptr<HostedScene>> routed = Route(**decoded, scene);
  if (!routed.ok()) return source->Answer(routed.status());
  scene = *routed;

  const bool leave_transport = arrival.on_transport && !IsRoutine(**decoded);
  auto step = [this, tick = *std::move(decoded), source = std::move(source), thread_wait,
               scene_wait = Stopwatch()](HostedScene& hosted) mutable {
    runtime_.metrics.queue_seconds.Observe(thread_wait + scene_wait.Lap());
    absl::StatusOr<grpc::ByteBuffer> frame = hosted.Step(*tick, source);
    // A refused tick leaves nothing behind. A cancelled one may have its retry next in line.
    const bool refused = !frame.ok() && !absl::IsCancelled(frame.status());
    if (refused && OpensAScene(*tick) && hosted.IsUnused()) scenes_.Delete(hosted);
    source->Answer(std::move(frame));
  };
  if (!leave_transport) return (*routed)->InTurn(std::move(step));
  runtime_.pool.Post([hosted = *routed, step = std::move(step)] { hosted->InTurn(step); });
}

std::unique_lock<std::mutex> TickRouter::TryShortcut(const Arrival& arrival,
                                                     const HostedScene* scene) {
  constexpr size_t kMostBytes = size_t{256} << 10;
  if (scene == nullptr || !scene->quick() || arrival.bytes.Length() > kMostBytes) return {};
  return {shortcut_, std::try_to_lock};
}

absl::StatusOr<std::shared_ptr<HostedScene>> TickRouter::Route(
    const v1::Tick& tick, const std::shared_ptr<HostedScene>& served) {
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
  return OpensAScene(tick) ? Open(named, tick) : scenes_.Find(named);
}

absl::StatusOr<std::shared_ptr<HostedScene>> TickRouter::Open(const std::string& id,
                                                              const v1::Tick& tick) {
  const size_t opening = Fingerprint(tick);
  const auto restore = [&] { return RestoreScene(runtime_, tick.restore()); };
  absl::StatusOr<SceneTable::Created> created = tick.has_open()
                                                    ? scenes_.Create(id, tick.open(), opening)
                                                    : scenes_.Add(id, restore, opening);
  if (created.ok()) return std::move(created->scene);

  // The same `open` again may be a retry. The scene can tell, by the tick's number.
  if (absl::IsAlreadyExists(created.status())) {
    absl::StatusOr<std::shared_ptr<HostedScene>> existing = scenes_.Find(id);
    if (existing.ok() && (*existing)->opening() == opening) return existing;
  }
  return created.status();
}

}  // namespace sinew

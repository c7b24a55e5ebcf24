#include "tools/load/workload/recorded_workload.h"

#include <algorithm>
#include <map>
#include <utility>

#include "sinew/engine/scenario.h"
#include "sinew/raw_streams.h"

namespace sinew::load {
namespace {

int64_t SessionsAdded(const v1::Tick& tick) {
  int64_t added = tick.spawn_size() - tick.despawn_size();
  for (const v1::Block& block : tick.blocks()) {
    if (!block.spawn().empty()) added += std::ssize(ReadColumn<uint64_t>(block.ids()));
  }
  return added;
}

}  // namespace

absl::StatusOr<Workload> RecordedWorkload(const v1::Scenario& scenario, uint64_t timed_ticks,
                                          const Registry& types) {
  if (CountTicks(scenario) < 2) {
    return absl::InvalidArgumentError(
        "missing: ticks: a recording needs two or more, since the first is not timed; to make up "
        "ticks for one of its rigs, name that with --rig");
  }
  Workload workload = {.recorded = true};
  Script& script = workload.script;
  script.scene = scenario.scene();
  script.snapshot = SnapshotOf(scenario);
  int64_t sessions = 0;
  if (!script.snapshot.empty()) {
    // One that this build cannot restore may still be good on the server.
    const auto restored = Scene::Restore(script.snapshot, {.types = &types});
    if (restored.ok()) sessions = static_cast<int64_t>((*restored)->session_count());
  }
  absl::Status read = ForEachTick(scenario, [&](const v1::Tick& tick) {
    script.ticks.push_back(ToWire(tick));
    sessions = std::max<int64_t>(sessions + SessionsAdded(tick), 0);
    script.characters = std::max<uint64_t>(script.characters, sessions);
    return script.ticks.size() > timed_ticks ? absl::CancelledError() : absl::OkStatus();
  });
  if (!read.ok() && !absl::IsCancelled(read)) return read;
  return workload;
}

double RecordedRate(const v1::Scenario& scenario) {
  constexpr double kDefaultRate = 60;
  std::map<double, uint64_t> ticks_by_rate;
  uint64_t total = 0;
  uint64_t untimed = 1;
  for (const v1::Tick& tick : scenario.ticks()) {
    const uint64_t count = std::max(tick.repeat(), 1U) - std::exchange(untimed, 0);
    ticks_by_rate[tick.dt() > 0 ? 1 / tick.dt() : kDefaultRate] += count;
    total += count;
  }
  uint64_t seen = 0;
  for (const auto& [rate, count] : ticks_by_rate) {
    seen += count;
    if (2 * seen > total) return rate;
  }
  return kDefaultRate;
}

}  // namespace sinew::load

#include "solvers/scene/scenario.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace sinew {
namespace {

absl::Status CheckRunnable(const v1::Scenario& scenario) {
  if (!scenario.imports().empty()) {
    return absl::InvalidArgumentError(
        "unresolved-import: imports: the engine opens no files; put the rig in scene.rigs, or run "
        "the file with `sinew run`");
  }
  for (int i = 0; i < scenario.ticks_size(); ++i) {
    if (scenario.ticks(i).has_open()) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "conflict: ticks[%d].open: a scenario has one scene; describe it in `scene`", i));
    }
    if (i > 0 && !scenario.ticks(i).restore().empty()) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "conflict: ticks[%d].restore: a scenario has one scene; restore it in the first tick",
          i));
    }
  }
  return absl::OkStatus();
}

}  // namespace

const std::string& SnapshotOf(const v1::Scenario& scenario) {
  return (scenario.ticks().empty() ? v1::Tick::default_instance() : scenario.ticks(0)).restore();
}

absl::StatusOr<std::unique_ptr<Scene>> StartScene(const v1::Scenario& scenario,
                                                  const SceneOptions& options) {
  const std::string& snapshot = SnapshotOf(scenario);
  return snapshot.empty() ? Scene::Create(scenario.scene(), options)
                          : Scene::Restore(snapshot, options);
}

uint64_t CountTicks(const v1::Scenario& scenario) {
  uint64_t count = 0;
  for (const v1::Tick& tick : scenario.ticks()) count += std::max(tick.repeat(), 1U);
  return count;
}

absl::Status ForEachTick(const v1::Scenario& scenario,
                         absl::FunctionRef<absl::Status(const v1::Tick&)> step) {
  absl::Status status = CheckRunnable(scenario);
  for (int i = 0; status.ok() && i < scenario.ticks_size(); ++i) {
    v1::Tick tick = scenario.ticks(i);
    const uint32_t times = tick.repeat();
    tick.clear_scene();
    tick.clear_restore();
    tick.clear_repeat();
    status = step(tick);

    v1::Tick wait;
    if (tick.has_dt()) wait.set_dt(tick.dt());
    for (uint32_t done = 1; status.ok() && done < times; ++done) status = step(wait);
  }
  return status;
}

}  // namespace sinew

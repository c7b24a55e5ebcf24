#include "sinew/engine/scenario.h"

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

absl::StatusOr<ScenarioTicks> ScenarioTicks::Of(const v1::Scenario& scenario) {
  if (absl::Status runnable = CheckRunnable(scenario); !runnable.ok()) return runnable;
  return ScenarioTicks(scenario);
}

const v1::Tick* ScenarioTicks::Next() {
  if (repeats_left_ > 0) {
    --repeats_left_;
    const v1::Tick& repeated = scenario_->ticks(next_ - 1);
    tick_.Clear();
    if (repeated.has_dt()) tick_.set_dt(repeated.dt());
    return &tick_;
  }
  if (next_ == scenario_->ticks_size()) return nullptr;
  tick_ = scenario_->ticks(next_++);
  repeats_left_ = std::max(tick_.repeat(), 1U) - 1;
  tick_.clear_scene();
  tick_.clear_restore();
  tick_.clear_repeat();
  return &tick_;
}

absl::Status ForEachTick(const v1::Scenario& scenario,
                         absl::FunctionRef<absl::Status(const v1::Tick&)> step) {
  absl::StatusOr<ScenarioTicks> ticks = ScenarioTicks::Of(scenario);
  if (!ticks.ok()) return ticks.status();
  while (const v1::Tick* tick = ticks->Next()) {
    if (absl::Status stepped = step(*tick); !stepped.ok()) return stepped;
  }
  return absl::OkStatus();
}

}  // namespace sinew

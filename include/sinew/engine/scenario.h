// The ticks that a scenario stands for.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "sinew/engine/scene.h"
#include "sinew/v1/scenario.pb.h"

namespace sinew {

// The `restore` of its first tick, which takes the place of its `scene`. Empty if it has none.
const std::string& SnapshotOf(const v1::Scenario& scenario);
// The scene that its ticks are for.
absl::StatusOr<std::unique_ptr<Scene>> StartScene(const v1::Scenario& scenario,
                                                  const SceneOptions& options = {});

// How many ticks `scenario` has once its repeats are written out.
uint64_t CountTicks(const v1::Scenario& scenario);

// Gives them one at a time, without `scene`, `restore` and `repeat`.
class ScenarioTicks {
 public:
  // Refuses a scenario that still has imports, a tick with `open` or a later one with `restore`.
  // `scenario` must outlive the result.
  static absl::StatusOr<ScenarioTicks> Of(const v1::Scenario& scenario);

  // It lasts until the next call. Null at the end.
  const v1::Tick* Next();

 private:
  explicit ScenarioTicks(const v1::Scenario& scenario) : scenario_(&scenario) {}

  const v1::Scenario* scenario_;
  int next_ = 0;
  uint32_t repeats_left_ = 0;
  v1::Tick tick_;
};

// Calls `step` for each of them, up to its first error.
absl::Status ForEachTick(const v1::Scenario& scenario,
                         absl::FunctionRef<absl::Status(const v1::Tick&)> step);

}  // namespace sinew

// The ticks that a scenario stands for.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "sinew/v1/scenario.pb.h"
#include "solvers/scene/scene.h"

namespace sinew {

// The `restore` of its first tick, which takes the place of its `scene`. Empty if it has none.
const std::string& SnapshotOf(const v1::Scenario& scenario);
// The scene that its ticks are for.
absl::StatusOr<std::unique_ptr<Scene>> StartScene(const v1::Scenario& scenario,
                                                  const SceneOptions& options = {});

// How many ticks `scenario` has once its repeats are written out.
uint64_t CountTicks(const v1::Scenario& scenario);

// Calls `step` for each of them, without `scene`, `restore` and `repeat`, up to its first error. A
// scenario that still has imports, a tick with `open` or a later one with `restore` is refused
// before any call.
absl::Status ForEachTick(const v1::Scenario& scenario,
                         absl::FunctionRef<absl::Status(const v1::Tick&)> step);

}  // namespace sinew

// The ticks that a scenario stands for.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "sinew/v1/scenario.pb.h"

namespace sinew {

// How many ticks `scenario` has once its repeats are written out.
uint64_t CountTicks(const v1::Scenario& scenario);

// Calls `step` for each of them, without `scene` and `repeat`, up to its first error. A scenario
// that still has imports, or a tick with `open`, is refused before any call.
absl::Status ForEachTick(const v1::Scenario& scenario,
                         absl::FunctionRef<absl::Status(const v1::Tick&)> step);

}  // namespace sinew

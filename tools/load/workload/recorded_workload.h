// A scenario as a workload.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "sinew/engine/registry.h"
#include "sinew/v1/scenario.pb.h"
#include "tools/load/workload/script.h"

namespace sinew::load {

// Its first tick, and up to `timed_ticks` more.
absl::StatusOr<Workload> RecordedWorkload(const v1::Scenario& scenario, uint64_t timed_ticks,
                                          const Registry& types);

// Ticks a second, by the median `dt` of the ticks after the first.
double RecordedRate(const v1::Scenario& scenario);

}  // namespace sinew::load

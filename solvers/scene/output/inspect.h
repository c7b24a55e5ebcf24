// Looks at a scene between ticks, and leaves no trace.
#pragma once

#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "sinew/v1/frame.pb.h"
#include "solvers/scene/population.h"
#include "solvers/scene/run_batch.h"

namespace sinew {

struct InspectedScene {
  const Population& population;
  BatchEnvironment environment;
  const v1::Frame& last_frame;
  const Limits& limits;
  SceneHost& host;
};

// Scene::Inspect, once `output` has been checked.
absl::StatusOr<v1::Frame> InspectSessions(const InspectedScene& scene, const v1::Output& output,
                                          std::span<const uint64_t> ids);

}  // namespace sinew

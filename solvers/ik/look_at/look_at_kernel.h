// The look-at, on lanes.
#pragma once

#include "solvers/ik/links.h"
#include "solvers/targets/target_kernel.h"

namespace sinew {

struct LookAtSettings {
  Vec3f axis;  // The gaze, in the head's own space,
  Vec3f side;  // and up x gaze there, at rest.
  Vec3f up;    // In the links' space.
  float body_weight = 0;
  float clamp = 0;  // In radians.
  float half_life_seconds = 0;
};

// The values of GazeMemory::mode.
inline constexpr float kGazeFresh = 0;     // It starts on its target.
inline constexpr float kGazeIdle = 1;      // It starts from the incoming pose's gaze.
inline constexpr float kGazeTracking = 2;  // It starts from `direction`.

struct GazeMemory {
  Rows<float>& mode;
  Rows<Vec3f>& direction;  // In the links' space.
};

struct LookAtGoal {
  const TargetRows& target;
  const Rows<float>& weight;
  const Rows<float>& dt;
  const GazeMemory* memory;  // Null without a half-life.
};

// The head is the last link. Returns where the clamp or a joint's limit stopped the gaze short.
LaneMask SolveLookAt(const LinksShape& shape, const LookAtSettings& settings,
                     const LookAtGoal& goal, const PoseView& pose);

}  // namespace sinew

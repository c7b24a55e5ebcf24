// The aim, on lanes, by cyclic coordinate descent (CCD) from the base outward. Each joint takes the
// point of the ray that is as far from the joint as the target is, and turns that point toward the
// target. In the first sweeps the ball joints share the turn evenly. The best sweep's pose is kept.
//
// A target that passes behind changes sides, and the shortest turn with it. So free joints go to
// such a target by way of a side that they remember, and that side swivels round at a limited
// speed.
#pragma once

#include <optional>

#include "solvers/ik/links.h"
#include "solvers/targets/target_kernel.h"

namespace sinew {

struct AimSettings {
  Vec3f axis;                    // The ray, in the end's own space.
  std::optional<Vec3f> up_axis;  // In the same space.
  Vec3f up;                      // In character space.
  uint32_t iterations = 10;
};

struct AimGoal {
  const TargetRows& target;
  const Rows<float>& weight;
  const Rows<float>& dt;
  // The side by which the ray went to a target behind it, in the links' space, or else 0.
  Rows<Vec3f>& side;
};

// The ray starts at the links' end. Lanes without a target or a weight keep their bits.
void SolveAim(const LinksShape& shape, const AimSettings& settings, const AimGoal& goal,
              const PoseView& pose, SweepReport& report);

}  // namespace sinew

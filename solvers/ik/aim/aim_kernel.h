// The aim, on lanes.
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

// The ray starts at the links' end. Lanes without a target or a weight keep their bits.
void SolveAim(const LinksShape& shape, const AimSettings& settings, const TargetRows& target,
              const Rows<float>& weight, const PoseView& pose, SweepReport& report);

}  // namespace sinew

// Ties a URDF's mimic joints to their leaders.
#pragma once

#include <span>

#include "tools/importers/urdf/urdf_joint.h"

namespace sinew {

// Sets `motion.mimic` in each joint that has a `mimic`. Each `motion` has its `bone`.
void TieMimics(std::span<UrdfJoint> joints, UrdfProblems& problems);

}  // namespace sinew

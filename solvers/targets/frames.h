// Frames of one character, for compiling rigs and for the edges of a tick.
#pragma once

#include <optional>

#include "solvers/skeleton/skeleton.h"
#include "solvers/targets/target_kernel.h"

namespace sinew {

// The inverse of Compose: `frame` as seen from `parent`. It is not finite if a scale is 0.
Transformd Relative(const Transformd& parent, const Transformd& frame);

// One lane's `bone`: in its parent's space, and in character space.
Transformd LocalTransform(const PoseView& pose, BoneIndex bone, size_t lane);
Transformd InCharacter(const Skeleton& skeleton, const PoseView& pose, BoneIndex bone, size_t lane);

// Where `bone` is at rest, as a frame that rides `measured_in`, or character space without one.
BoneFrame RestPlace(const Skeleton& skeleton, BoneIndex bone, std::optional<BoneIndex> measured_in);

}  // namespace sinew

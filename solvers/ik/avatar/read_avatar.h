// Measures a humanoid's rest pose for the avatar.
#pragma once

#include "solvers/ik/avatar/avatar_shape.h"
#include "solvers/ik/grounding/read_grounding.h"

namespace sinew {

// Whether the roles make a body that can be an avatar: a head and two legs below the hips, two
// arms, and a trunk and legs of some length.
bool CanBeAvatar(const Compiler& compiler);

// The left leg and the right, for ReadGrounding.
std::vector<LegBones> AvatarLegs(const Compiler& compiler);

// The vertebrae that may turn are those that `compiler` has been told will move.
AvatarShape ReadAvatarShape(const GroundingShape& grounding, Compiler& compiler);

}  // namespace sinew

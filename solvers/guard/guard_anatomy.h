// The limits of bones for which a guard lists none: from the rest pose and the humanoid roles.
#pragma once

#include <vector>

#include "sinew/v1/guard.pb.h"
#include "solvers/core/compiler.h"

namespace sinew {

// What the default box adds to a bone's translation, as a part of its length.
inline constexpr double kDefaultStretch = 0.05;

// One for each bone, with its name, its translation and perhaps its rotation. `compiler` has the
// rig's facing, roles and joints.
std::vector<v1::Guard::Bone> DefaultBoneLimits(const Compiler& compiler);

// For each bone and socket, how long one unit of its parent's space is in character space, at rest.
std::vector<double> ParentUnits(const Skeleton& skeleton);

}  // namespace sinew

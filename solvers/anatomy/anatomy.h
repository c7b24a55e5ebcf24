// How far a humanoid's joints can turn, from its rest pose and its roles.
#pragma once

#include <optional>
#include <vector>

#include "sinew/v1/guard.pb.h"
#include "solvers/core/compiler.h"

namespace sinew {

// For each bone, the range of its role, or of a helper between two roles. Other bones have none,
// and nor has one that Rig.joints limits. `compiler` has the rig's facing, roles and joints.
std::vector<std::optional<v1::Guard::Rotation>> AnatomicalRanges(const Compiler& compiler);

}  // namespace sinew

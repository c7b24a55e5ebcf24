// A humanoid's default ranges of motion, for bones that the rig gives no limits.
//
// A table gives each role a generous range of bend, side and twist, in the body's own directions:
// forward, up and outward. Each range is carried into its bone's space through the rest pose, and
// shifted by how far that pose already bends the joint. One table therefore serves a T-pose, an
// A-pose and any convention for bones' axes. The ranges are Guard.Rotation messages, which
// rotation_ranges.h reads as it reads those that a user wrote.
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

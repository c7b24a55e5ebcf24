// The limits of bones for which a guard lists none.
//
// A bone with a humanoid role starts from anatomy, since IK can take it anywhere that a person's
// goes, and is widened to hold the clips. Any other bone of the body that clips turn gets their
// range, with a wide margin. Boxes and speeds come from the clips alike.
#pragma once

#include <optional>
#include <vector>

#include "sinew/v1/guard.pb.h"
#include "solvers/guard/learning/body_shape.h"
#include "solvers/guard/learning/bone_motion.h"

namespace sinew {

// One for each bone. `clips` may be empty. `compiler` has the rig's facing, roles and joints.
std::vector<v1::Guard::Bone> LearnBones(const ClipLibrary& library, ClipList clips,
                                        const std::optional<BodyShape>& shape,
                                        const Margins& margins, const Compiler& compiler);

// For each bone and socket, how long one unit of its parent's space is in character space, at rest.
std::vector<double> ParentUnits(const Skeleton& skeleton);

}  // namespace sinew

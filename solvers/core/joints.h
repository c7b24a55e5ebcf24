// Reads Joint messages.
#pragma once

#include <optional>
#include <vector>

#include "sinew/v1/rig.pb.h"
#include "solvers/core/compiler.h"

namespace sinew {

// Reads all but the message's bone, which is `bone`. Without one, it only checks the rest.
Joint ReadJoint(const v1::Joint& message, std::optional<BoneIndex> bone, const Path& path,
                const Compiler& compiler, Problems& problems);

// Whether it has more than a bone.
bool DescribesJoint(const v1::Joint& message);

// One for each bone: free, unless Rig.joints says otherwise.
std::vector<Joint> ReadRigJoints(const v1::Rig& rig, const Path& path, const Compiler& compiler);

}  // namespace sinew

// Reads Joint messages.
#pragma once

#include <optional>
#include <vector>

#include "sinew/v1/rig.pb.h"
#include "solvers/core/compiler.h"

namespace sinew {

// Nothing if it names no bone.
std::optional<Joint> ReadJoint(const v1::Joint& message, const Path& path,
                               const Compiler& compiler);

// One for each bone: free, unless Rig.joints says otherwise.
std::vector<Joint> ReadRigJoints(const v1::Rig& rig, const Path& path, const Compiler& compiler);

}  // namespace sinew

// Checks Rig.twist_bones.
#pragma once

#include "sinew/v1/rig.pb.h"
#include "solvers/core/compiler.h"

namespace sinew {

// Gives `compiler`, which has the rig's roles and joints, the twist bones of each forearm.
void ReadRigTwistBones(const v1::Rig& rig, const Path& path, Compiler& compiler);

}  // namespace sinew

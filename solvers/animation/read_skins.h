#pragma once

#include <vector>

#include "sinew/v1/rig.pb.h"
#include "solvers/animation/skin_kernel.h"
#include "solvers/core/compiler.h"

namespace sinew {

// The joints of all of a rig's skins, one after another.
std::vector<SkinJoint> ReadSkins(const v1::Rig& rig, const Path& path, Compiler& compiler);

}  // namespace sinew

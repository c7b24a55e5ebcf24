// An IK set: solvers, and the weight that they act at.
#pragma once

#include <memory>

#include "sinew/v1/rig.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

std::unique_ptr<Stage> CompileIkSet(const v1::IkSet& set, const Path& path, Compiler& compiler);

}  // namespace sinew

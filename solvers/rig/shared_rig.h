#pragma once

#include <memory>

#include "solvers/rig/rig.h"

namespace sinew {

// CompileRig, but scenes that are sent equal rigs under equal options share one. Each hears its
// warnings.
std::shared_ptr<const Rig> CompileOrShareRig(const v1::Rig& message, const Path& path,
                                             const RigOptions& options, Problems& problems);

}  // namespace sinew

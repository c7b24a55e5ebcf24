// Checks a Limb message's bones and settings.
#pragma once

#include <optional>

#include "sinew/v1/solvers.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/ik/limb/limb_kernel.h"

namespace sinew {

// Nothing after an error. It does not read the slots.
std::optional<LimbShape> ReadLimbShape(const v1::Limb& message, const Path& path,
                                       Compiler& compiler);

}  // namespace sinew

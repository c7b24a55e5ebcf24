// Checks a Limb message's bones and settings.
#pragma once

#include <optional>

#include "sinew/v1/solvers.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/ik/limb_kernel.h"

namespace sinew {

// Nothing after an error. It does not read the slots.
std::optional<LimbShape> ReadLimbShape(const v1::Limb& limb, const Path& path, Compiler& compiler);

// Reports scales at rest that keep `path[first]` and the bones after it from being solved exactly.
// `path` runs from the top of the skeleton to a tip.
void CheckScales(BoneSpan path, size_t first, const Path& at, const Compiler& compiler);

}  // namespace sinew

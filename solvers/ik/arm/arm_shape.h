// Measures an arm, and the body that it hangs from, at rest.
#pragma once

#include <optional>

#include "sinew/v1/solvers.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/ik/arm/arm_kernel.h"

namespace sinew {

enum class Collar : uint8_t { kMoves, kStays };

// `limb` has an arm's role, and gets the rig's twist bones. Nothing after an error.
std::optional<ArmShape> ReadArmShape(v1::Limb limb, Collar collar, const Path& path,
                                     Compiler& compiler);

}  // namespace sinew

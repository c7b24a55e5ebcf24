// Checks a WeaponAim message's bones and limits.
#pragma once

#include <optional>

#include "sinew/v1/solvers.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/ik/weapon_aim/weapon_aim_kernel.h"

namespace sinew {

// Nothing after an error. It does not read the slots.
std::optional<WeaponShape> ReadWeaponShape(const v1::WeaponAim& message, const Path& path,
                                           Compiler& compiler);

}  // namespace sinew

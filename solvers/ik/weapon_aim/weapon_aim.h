// The weapon_aim solver.
#pragma once

#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

SolverFactory CompileWeaponAim;

}  // namespace sinew

// The weapon_aim solver points a held weapon with the arms. The holding hand orbits a pivot between
// the shoulders until the muzzle's ray meets the target, the wrist makes up what the arm cannot,
// and the other hand goes to the foregrip. The head may take a share of the weapon's turn.
#pragma once

#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

SolverFactory CompileWeaponAim;

}  // namespace sinew

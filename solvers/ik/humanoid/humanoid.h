// The humanoid solver.
#pragma once

#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

SolverFactory CompileHumanoid;

}  // namespace sinew

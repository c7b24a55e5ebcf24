// The aim solver.
#pragma once

#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

SolverFactory CompileAim;

}  // namespace sinew

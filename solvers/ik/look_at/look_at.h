// The look_at solver.
#pragma once

#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

SolverFactory CompileLookAt;

}  // namespace sinew

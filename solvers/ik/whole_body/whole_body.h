// The whole_body solver.
#pragma once

#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

SolverFactory CompileWholeBody;

}  // namespace sinew

// The whole_body solver: any number of effectors pull one tree of bones. Each joint is a spring
// about its incoming rotation, each effector pulls with a bounded force, and Newton's method finds
// their balance. A humanoid's arms and legs are left out of that search. The tree only brings their
// roots within reach, and they are then solved in closed form.
#pragma once

#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

SolverFactory CompileWholeBody;

}  // namespace sinew

// The chain solver brings the tip of any line of joints to a target, by cyclic coordinate descent,
// FABRIK or damped least squares. Each tick finds a fresh solution, from the incoming pose or from
// the last solution. Where that would be a leap, the chain goes there over several ticks with its
// tip on the target: see continuity_kernel.cc. motors.h has what only machines need.
#pragma once

#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

SolverFactory CompileChain;

}  // namespace sinew

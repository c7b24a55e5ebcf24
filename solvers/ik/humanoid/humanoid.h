// The humanoid solver: a body's parts, found by role and solved one after another. Grounding and
// the legs come first, then the look, which turns the spine, and then the arms, so that hands reach
// their targets from wherever the chest has gone. No part moves the body to help another: the
// whole_body solver does that.
#pragma once

#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

SolverFactory CompileHumanoid;

}  // namespace sinew

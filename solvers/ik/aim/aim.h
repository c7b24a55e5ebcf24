// The aim solver turns a chain of joints until a ray from its tip, or from a socket such as a
// muzzle, passes through a target. The ray need not pass through any joint, so a barrel that is
// mounted off centre still hits. Joints keep to their limits, and with an `up_axis` the last one
// also rolls upright. aim.cc checks the message, and aim_kernel.h has the method.
#pragma once

#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

SolverFactory CompileAim;

}  // namespace sinew

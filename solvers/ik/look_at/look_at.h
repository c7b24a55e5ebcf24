// The look_at solver turns a head, and the bones under it, toward a target. The turn is a yaw about
// the character's up and a pitch, each measured from the incoming pose's gaze and limited by
// itself, so the head stays level. The bones under the head take a share of the turn, and the head
// then looks again from where they have put it. A half-life or a top speed smooths the turn.
#pragma once

#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

SolverFactory CompileLookAt;

}  // namespace sinew

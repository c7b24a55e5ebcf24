// The count of a hinge's whole turns, which its rotation does not show. mechanism.h keeps it.
#pragma once

#include "solvers/batch/columns.h"
#include "solvers/skeleton/joint.h"

namespace sinew {

// Each is an angle in radians, whole turns included.
struct Winding {
  Joint hinge;
  Column<float> incoming;     // In the incoming pose.
  Column<float> angle;        // In the pose as solved so far; after a tick, in the returned one.
  Scratch<Rows<float>> last;  // A solver that turns the hinge leaves it within half a turn of this.
};

}  // namespace sinew

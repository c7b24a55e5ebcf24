// The joints that a chain, a look-at or an aim turns.
#pragma once

#include <vector>

#include "solvers/skeleton/joint.h"

namespace sinew {

struct LinkShape {
  Joint joint;
  // Below the joint, down to the next one or to the end. Empty if the last joint is the end.
  BonePath to_next;
};

struct LinksShape {
  BonePath above;                // The first joint's ancestors.
  std::vector<LinkShape> links;  // Base first; at least one.
  bool free = true;              // Every joint is.
  bool hinged = false;           // Some joint is.
};

// What a solver that works in sweeps tells its diagnostics.
struct SweepReport {
  Rows<float> sweeps;
  Rows<float> restarts;
  LaneMask clamped;        // It ended short, with a joint against its limit.
  LaneMask stalled;        // It ended short, and more sweeps would not help.
  LaneMask out_of_sweeps;  // It ended short for want of them.
  LaneMask paced;          // It ended short, since its joints may turn no farther in one tick.
};

}  // namespace sinew

// The joints that a chain, a look-at or an aim turns.
#pragma once

#include <optional>
#include <vector>

#include "solvers/skeleton/joint.h"

namespace sinew {

// A joint that a chain moves by its coordinate, because a rotation does not say all that it does: a
// slide, a leader of the chain's mimic joints, or a hinge with stops over a turn apart.
struct Motor {
  Joint joint;
  size_t first_link = 0;  // Of those that it drives.
  bool direct = true;     // That link is the joint itself, and the only one.
};

struct LinkShape {
  Joint joint;
  // Below the joint, down to the next one or to the end. Empty if the last joint is the end.
  BonePath to_next;
  std::optional<size_t> motor;  // What drives it, by the joint's `gearing`.
};

struct LinksShape {
  BonePath above;                // The first joint's ancestors.
  std::vector<LinkShape> links;  // Base first; at least one.
  bool free = true;              // Every joint is.
  bool hinged = false;           // Some joint is.
  std::vector<Motor> motors;     // Only a chain has any.
  bool coupled = false;          // Some motor is not direct.
};

// What a solver that works in sweeps tells its diagnostics.
struct SweepReport {
  Rows<float> sweeps;
  Rows<float> restarts;
  LaneMask clamped;        // It ended short, with a joint against its limit.
  LaneMask stalled;        // It ended short, and more sweeps would not help.
  LaneMask out_of_sweeps;  // It ended short for want of them.
  LaneMask paced;          // It ended short, since its joints may move no farther in one tick.
};

}  // namespace sinew

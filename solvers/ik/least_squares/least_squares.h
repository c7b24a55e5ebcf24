// Damped least squares on a chain of links, one character at a time and in double precision.
// Everything is in the links' space (see links-inl.h), in radians and in units of the chain's
// reach.
#pragma once

#include <cstdint>
#include <span>

#include "solvers/ik/links.h"

namespace sinew {

struct LinkRows {
  const Joint* joint = nullptr;
  Rows<Vec3f> offset;  // To the next joint, in this link's frame.
  Rows<Vec3f> axis;    // The joint's, in this link's frame.
  Rows<Quatf> zero;    // Its turn at rest.
  // From the frame of the link before it. It comes in legal, and goes out solved.
  Rows<Quatf> turn;
  Rows<float> angle;  // How far it comes in turned about `axis`, unless the joint is free.
};

struct LeastSquaresGoal {
  Rows<Vec3f> position;
  Rows<Quatf> frame;  // The last link's, in the lanes of `has_frame`.
  // It has arrived when it is within both.
  Rows<float> near_distance;
  Rows<float> near_angle;  // As a chord: twice the sine of half of it.
  // In the lanes of `following` there are no restarts, and no joint turns farther than this.
  Rows<float> pace;
  LaneMask has_frame;
  LaneMask following;
};

struct LeastSquaresEffort {
  uint32_t sweeps = 0;  // Restarts share them.
  uint32_t restarts = 0;
  uint32_t seed = 0;
};

// They last until this thread's next call.
std::span<LinkRows> SpareLinkRows(size_t count);

// Returns the lanes whose links it moved. The report's counts go on from what they were. A lane's
// result depends on that lane's numbers alone.
LaneMask SolveLeastSquares(std::span<LinkRows> links, const LeastSquaresGoal& goal,
                           const LeastSquaresEffort& effort, LaneMask lanes, SweepReport& report);

}  // namespace sinew

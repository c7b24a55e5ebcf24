// Damped least squares IK for a chain of links, one character at a time and in double precision.
//
// The method is Levenberg-Marquardt on the error of the end's position and rotation. Each sweep
// linearises the chain (linkage.h), solves for a damped step within the joints' limits
// (damped_step.h), and keeps the step only if the error falls. The damping is proportional to the
// squared error, so steps are short far from the goal or at a singularity, and are Gauss-Newton
// steps near the goal. A descent that stalls is perturbed, and then restarted from seeded random
// postures.
//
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
  // How far it comes in turned about `axis`, unless the joint is free. With a motor, it is the
  // motor's coordinate, which goes out solved in place of `turn`.
  Rows<float> coordinate;

  // The rest is for a link that a motor drives: see Drive. A slide's `offset` is its `home`.
  const Motor* motor = nullptr;
  Rows<Vec3f> stroke;
  Rows<float> low;
  Rows<float> high;
  Rows<float> unit;
};

struct LeastSquaresGoal {
  Rows<Vec3f> position;
  Rows<Quatf> frame;  // The last link's, in the lanes of `has_frame`.
  Rows<Vec3f> axis;   // In that frame: the one direction that has to match. 0 if all of it has to.
  // It has arrived when it is within both.
  Rows<float> near_distance;
  Rows<float> near_angle;  // As a chord: twice the sine of half of it.
  // In the lanes of `following` there are no restarts, and no joint moves farther than this.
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

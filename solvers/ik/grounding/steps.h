// Takes one foot over steps, a character at a time. It runs only where probes have found the ground
// uneven.
//
// The ground is surveyed along the foot's way, and each edge is found by bisection. The foot then
// climbs at the least steady speed that clears every edge in sight, which on a flight of stairs is
// the line through their nosings. A foot that cannot rise in time is held back from the riser, so
// it neither enters the step nor pops onto it. Where the end of its swing can be foretold, the foot
// is also given the nearest foothold that has its sole on one tread. A foot that its animation
// drags back as it lands takes no step: it stops at the edge of its tread.
#pragma once

#include <array>
#include <optional>

#include "absl/functional/function_ref.h"
#include "solvers/ground/ground_point.h"

namespace sinew {

// The ground under a place at height 0, at most `top` high.
using GroundProbe = absl::FunctionRef<std::optional<GroundPoint>(const Vec3d& place, double top)>;

// In character space. See FootRows and FootState for what each is.
struct SteppingFoot {
  struct Point {
    Vec3d place;
    Vec3d move;
    double lift = 0;
    std::optional<GroundPoint> ground;
  };

  Vec3d up;
  double length = 0;
  double max_step = 0;
  double top = 0;
  double dt = 0;
  double pace = 0;
  double acceleration = 0;
  double lift = 0;  // Without what it can spare.
  double swing_left = 0;
  bool is_planned = false;  // Its swing ends on a tread already.
  double lag = 0;
  double lag_speed = 0;
  Vec3d velocity;
  Vec3d root_move;  // Since the tick before.
  Vec3d shift;
  GroundPoint last_support;
  std::array<Point, 2> sole;
};

struct StepPlan {
  std::optional<double> climb;
  Vec3d held_back;  // To be added to its place.
  Vec3d foothold;
};

// How far ahead a foot at `speed` looks. It is 0 for one that is too slow to be swinging.
double SightDistance(double speed, double pace, double length);

// If the foot is held back, its sole is moved, and probed again.
StepPlan PlanSteps(SteppingFoot& foot, GroundProbe probe);

// How far a pitched sole that lies across an edge must sink to rest on it.
double DipOverEdge(const SteppingFoot& foot, GroundProbe probe);

// A part of a leg's length. Anything lower is a bump, which a foot simply follows.
inline constexpr double kLowestStep = 0.02;

}  // namespace sinew

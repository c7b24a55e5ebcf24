// Stands roots on the ground, for simulations that work in two dimensions. A root follows slopes
// and platforms exactly. It takes a step on a critically damped spring, which it starts toward the
// step as early as the spring would make it late, so it rides a flight of stairs as a ramp.
#pragma once

#include "solvers/batch/batch_view.h"
#include "solvers/core/schema.h"

namespace sinew {

// What a standing root carries over.
struct StandingState {
  static StandingState Declare(Layout& layout);

  // The ground that was last under it, in the frame of the entity that carries that ground. A
  // normal of 0 means that there was none.
  Column<uint64_t> carrier;
  Column<Vec3d> position;
  Column<Vec3f> normal;
  // The root's height above that ground, and how fast the height grows.
  Column<float> height;
  Column<float> speed;
};

// Moves the world roots of the sessions that asked for it, and returns their lanes. `before` is
// where they last were.
LaneMask StandRoots(const StandingColumns& columns, const StandingState& state,
                    const Rows<Vec3d>& before, const BatchView& batch, Rows<Vec3d>& positions);

}  // namespace sinew

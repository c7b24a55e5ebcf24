// Stands roots on the ground, for simulations that work in two dimensions.
#pragma once

#include "solvers/batch/batch_view.h"
#include "solvers/core/schema.h"

namespace sinew {

// Moves the world roots of the sessions that asked for it, and returns their lanes. `before` is
// where they last were.
LaneMask StandRoots(const Schema& schema, const Rows<Vec3d>& before, const BatchView& batch);

}  // namespace sinew

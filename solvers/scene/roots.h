// From the roots that sessions gave to where they are in the world.
#pragma once

#include "solvers/rig/rig.h"
#include "solvers/scene/batch.h"

namespace sinew {

// Follows the entities that they ride, stands them on the ground, and measures their speed.
void MoveRoots(const Rig& rig, const BatchView& view, Batch& batch);

}  // namespace sinew

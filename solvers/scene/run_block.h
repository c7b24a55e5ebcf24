// Takes one block through a whole tick, while it is in cache.
#pragma once

#include "solvers/scene/group.h"

namespace sinew {

// Threads may run different blocks at once.
void RunBlock(const Rig& rig, const Anchors& anchors, float dt, Block& block);

}  // namespace sinew

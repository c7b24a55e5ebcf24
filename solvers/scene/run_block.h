// Takes one block through a whole tick, while it is in cache.
#pragma once

#include "solvers/scene/group.h"

namespace sinew {

// Threads may run different blocks at once.
void RunBlock(const Rig& rig, const Anchors& anchors, const Ground& ground, float dt, Block& block);

// Writes the results of `block`'s last tick again. `copy` is a copy of it whose sessions have the
// outputs and places that are wanted now.
void DescribeBlock(const Rig& rig, const Anchors& anchors, const Ground& ground, const Block& block,
                   Block& copy);

}  // namespace sinew

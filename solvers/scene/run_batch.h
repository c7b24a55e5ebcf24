// Takes one block through a whole tick, while it is in cache.
#pragma once

#include "solvers/scene/batch.h"
#include "solvers/scene/level_of_detail.h"

namespace sinew {

// What the blocks of a scene share. None of it changes while they run.
struct Surroundings {
  const Anchors& anchors;
  const Ground& ground;
  const Detail& detail;
};

// For every block, due or not. Threads may run different blocks at once.
void RunBlock(const Rig& rig, const Surroundings& scene, double dt, Block& block);

// Writes the results of `block`'s last update again. `copy` is a copy of it with the results that
// are wanted now.
void DescribeBlock(const Rig& rig, const Surroundings& scene, const Block& block, Block& copy);

}  // namespace sinew

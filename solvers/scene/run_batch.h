// Takes one batch through a whole tick, while it is in cache.
#pragma once

#include "solvers/scene/batch.h"
#include "solvers/scene/level_of_detail.h"

namespace sinew {

// What the batches of a scene share. None of it changes while they run.
struct BatchEnvironment {
  const Anchors& anchors;
  const Ground& ground;
  const LevelOfDetail& detail;
};

struct RigBatch {
  const Rig* rig;
  Batch* batch;
};

// For every batch, due or not. Threads may run different batches at once. `next` is null, or the
// one that this thread will run next, whose memory is fetched meanwhile.
void RunBatch(const BatchEnvironment& scene, double dt, const RigBatch& now, const RigBatch* next);

// Writes the results of `batch`'s last update again. `copy` is a copy of it with the results that
// are wanted now.
void DescribeBatch(const Rig& rig, const BatchEnvironment& scene, const Batch& batch, Batch& copy);

}  // namespace sinew

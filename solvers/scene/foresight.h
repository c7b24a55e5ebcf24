// Lists what a batch is about to read and write, for a Prefetcher.
#pragma once

#include "solvers/batch/prefetcher.h"
#include "solvers/scene/batch.h"

namespace sinew {

// Before its turn: its rows of the tick, and the columns that it starts with.
void ForeseeInputs(const Schema& schema, const Batch& batch, Prefetcher& ahead);
// Before it is solved: where its pose will go, if that is as on its last update.
void ForeseeOutputs(const Schema& schema, const Batch& batch, Prefetcher& ahead);

}  // namespace sinew

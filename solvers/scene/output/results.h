// Writes sessions' results into the places that a ResultLayout has made for them.
#pragma once

#include "solvers/scene/batch.h"

namespace sinew {

// Those whose results have diagnostics or shapes.
LaneMask ExplainedLanes(const Batch& batch);

// For a batch that has been solved, in which the parts `changed` may differ from its last results.
// Threads may do different batches at once.
void WriteResults(const Rig& rig, const BatchView& solved, const PartSet& changed, Batch& batch);
// Writes its MOVING poses again, after their blocks have been given other bones.
void RewriteMovingPoses(const Rig& rig, const Batch& batch);

}  // namespace sinew

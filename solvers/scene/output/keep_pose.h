// From the draft to the output columns, which hold each session's last good pose.
#pragma once

#include "solvers/scene/batch.h"

namespace sinew {

// Brings Batch::scaled up to date with the input pose.
void FindScaledBones(const Schema& schema, Batch& batch);

// The lanes whose draft is no pose that a client could have sent.
LaneMask BrokenPoses(const Schema& schema, const BatchView& view, const Batch& batch);

// Keeps the draft, but in the invalid lanes. Bones that no stage changed are copied only when their
// input has changed, so a tick's cost follows the stages and not the skeleton. `changed` becomes
// what it copied.
void KeepPose(const Schema& schema, const BatchView& view, Batch& batch, PartSet& changed);

}  // namespace sinew

// Checks a rig's bones and sockets.
#pragma once

#include "sinew/v1/rig.pb.h"
#include "solvers/core/schema.h"

namespace sinew {

// Fills in the schema's skeleton and the names of its bones and sockets. So that checking can go
// on, a bone whose parent is in error is left without one. Returns those bones.
BonePath ReadSkeleton(const v1::Rig& rig, const Path& path, const Limits& limits,
                      Problems& problems, Schema& schema);

}  // namespace sinew

// Skinning matrices, on lanes.
#pragma once

#include <span>

#include "solvers/skeleton/matrix.h"
#include "solvers/skeleton/skeleton.h"

namespace sinew {

struct SkinJoint {
  BoneIndex bone;
  Columns<Vec3f> mesh_to_bone;
};

// Writes 16 floats for each joint, at each lane's address in `out`. `scratch` has an item for each
// bone and socket.
void WriteSkinningMatrices(const PoseView& pose, const Skeleton& skeleton,
                           std::span<const SkinJoint> joints,
                           std::span<Columns<Rows<Vec3f>>> scratch, char* const* out);

}  // namespace sinew

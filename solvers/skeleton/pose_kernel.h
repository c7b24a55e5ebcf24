// Measurements of a block's poses.
#pragma once

#include "solvers/skeleton/skeleton.h"

namespace sinew {

// The last bone of `path`, in the space of the first one's parent.
void Locate(const PoseView& pose, BoneSpan path, TransformRows& out);

// The lanes in which any of `bones` has a rotation that is not finite and of unit length.
LaneMask BrokenRotations(const PoseView& pose, BoneSpan bones);

// The lanes in which the scales along some line of bones multiply to more than `most`. Within that,
// forward kinematics cannot overflow. `scratch` has a row for each bone and socket.
LaneMask OverScaled(const PoseView& pose, const Skeleton& skeleton, float most,
                    std::span<Rows<float>> scratch);

}  // namespace sinew

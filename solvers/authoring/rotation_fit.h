// Fits a guard's range of rotation to one bone's motion, by swing-twist decomposition of its
// samples. The bend axis is the principal axis of the swings: the greater eigenvector of their 2 x
// 2 matrix of second moments.
#pragma once

#include "sinew/v1/guard.pb.h"
#include "solvers/authoring/bone_motion.h"

namespace sinew {

// About the bone's length, unless a coordinate axis gives a far tighter range, as it does for hips
// that turn right round. A bone that tumbles every way is left free.
v1::Guard::Rotation FitRotation(const BoneMotion& motion, const Joint& joint,
                                const Skeleton& skeleton, double margin_degrees);

}  // namespace sinew

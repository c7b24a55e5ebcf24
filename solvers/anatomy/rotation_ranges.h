// Checks a Guard.Rotation message, and turns it into the axes and limits of a swing-twist
// decomposition.
#pragma once

#include <optional>

#include "sinew/v1/guard.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/skeleton/rotation_range.h"

namespace sinew {

// Nothing if it sets no limit, or after an error.
std::optional<RotationRange> ReadRotationRange(const v1::Guard::Rotation& message, BoneIndex bone,
                                               const Path& path, const Compiler& compiler);

// A range with no limits yet. `twist_axis` has length 1, and `bend_axis` does not lie along it.
RotationRange RangeAbout(const Quatf& rest, const Vec3d& twist_axis, const Vec3d& bend_axis);
Vec3d DefaultTwistAxis(const Skeleton& skeleton, BoneIndex bone);
Vec3d DefaultBendAxis(const Vec3d& twist_axis);

}  // namespace sinew

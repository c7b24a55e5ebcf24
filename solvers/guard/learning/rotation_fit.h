// Fits a guard's range of rotation to samples of one bone, by swing-twist decomposition.
#pragma once

#include <optional>
#include <span>

#include "sinew/v1/guard.pb.h"
#include "solvers/skeleton/joint.h"
#include "solvers/skeleton/skeleton.h"

namespace sinew {

struct RotationSamples {
  std::span<const Rows<Quatf>> played;  // In order of time.
  std::span<const Rows<Quatf>> faded;   // Between those, as cross-fades have them.
};

// Both leave a bone free if it tumbles every way.

// About the bone's length, unless a coordinate axis gives a far tighter range, as it does for a
// bone that turns right round. The bend axis is the principal axis of the swings: the greater
// eigenvector of their 2 x 2 matrix of second moments. A bone that hardly turns is left free too,
// since the clips say nothing of it.
v1::Guard::Rotation FitRotation(const RotationSamples& samples, const Joint& joint,
                                const Skeleton& skeleton, double margin_degrees);

// `range`, with its own axes, and widened where it does not hold the samples and the margin.
v1::Guard::Rotation WidenRotation(v1::Guard::Rotation range, const RotationSamples& samples,
                                  const Joint& joint, const Skeleton& skeleton,
                                  double margin_degrees);

}  // namespace sinew

// Matrices as translation, rotation and scale.
#pragma once

#include <span>

#include "sinew/v1/geometry.pb.h"

namespace sinew {

struct DecomposedMatrix {
  v1::Transform transform;
  bool sheared = false;  // No transform can equal it. This one keeps its origin and axis lengths.
};

// `matrix` is affine and goes column by column. A mirror becomes a negative scale.
DecomposedMatrix DecomposeMatrix(std::span<const double, 16> matrix);

}  // namespace sinew

#pragma once

#include <array>

namespace sinew {

// An affine matrix: where it takes each axis, and then the origin.
template <typename Vector>
using Columns = std::array<Vector, 4>;

}  // namespace sinew

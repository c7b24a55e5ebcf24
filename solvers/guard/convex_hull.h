// The point of a convex hull that is nearest to another point, by the algorithm of Gilbert, Johnson
// and Keerthi. The hull is given by its points alone, and is never built.
#pragma once

#include <array>
#include <span>

#include "sinew/engine/geometry.h"

namespace sinew {

// The hull is that of both lists. The first must not be empty.
using HullPoints = std::array<std::span<const Vec3d>, 2>;

// The search starts at the first point, and stops at any that is within `near_enough`.
Vec3d NearestInHull(const HullPoints& hull, const Vec3d& point, double near_enough);

}  // namespace sinew

// World positions are doubles, which lanes do not hold. Kernels work on differences between them,
// which keeps a far-off character exact. The compiler vectorises these loops.
#pragma once

#include "solvers/math/rows.h"

namespace sinew {

// `element(axis, lane)` for each.
template <typename Scalar, typename Element>
Rows<Vector3<Scalar>> Tabulate(const Element& element) {
  Rows<Vector3<Scalar>> rows;
  for (size_t axis = 0; axis < 3; ++axis) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      rows.row[axis][lane] = static_cast<Scalar>(element(axis, lane));
    }
  }
  return rows;
}

template <typename To, typename From>
Rows<Vector3<To>> Converted(const Rows<Vector3<From>>& points) {
  return Tabulate<To>([&](size_t axis, size_t lane) { return points.row[axis][lane]; });
}

inline Rows<Vec3f> Difference(const Rows<Vec3d>& a, const Rows<Vec3d>& b) {
  return Tabulate<float>(
      [&](size_t axis, size_t lane) { return a.row[axis][lane] - b.row[axis][lane]; });
}

inline Rows<Vec3d> Shifted(const Rows<Vec3d>& points, const Rows<Vec3f>& by) {
  return Tabulate<double>(
      [&](size_t axis, size_t lane) { return points.row[axis][lane] + by.row[axis][lane]; });
}

}  // namespace sinew

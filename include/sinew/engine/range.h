// The values that a number may have.
#pragma once

#include <cmath>
#include <limits>

#include "sinew/engine/geometry.h"

namespace sinew {

struct Range {
  double min;
  double max;
  bool whole = false;

  // False for NaN.
  bool Holds(double value) const {
    return value >= min && value <= max && (!whole || value == std::floor(value));
  }

  template <typename T>
  bool Holds(const Vector3<T>& v) const {
    return Holds(v.x) && Holds(v.y) && Holds(v.z);
  }
};

inline constexpr Range kUnitRange = {0, 1};
inline constexpr Range kSecondsRange = {0, 1e6};
inline constexpr Range kDegreesRange = {-720, 720};
inline constexpr Range kFloatRange = {-std::numeric_limits<float>::max(),
                                      std::numeric_limits<float>::max()};
// These two keep forward kinematics far from the largest float.
inline constexpr Range kPositionRange = {-1e12, 1e12};
inline constexpr Range kScaleRange = {-1e6, 1e6};

}  // namespace sinew

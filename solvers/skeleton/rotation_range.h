// How a bone may turn, as a range for each of three angles.
#pragma once

#include <numbers>

#include "sinew/engine/geometry.h"

namespace sinew {

// A rotation from rest is a twist about `twist_axis`, then a swing of that axis. Its *parts* are
// the two components of the swing's axis times its angle, and the twist: (bend, side, twist), in
// radians. The legal parts form a convex set, which has a swing of 0 in it.
struct RotationRange {
  static constexpr float kAny = 2 * std::numbers::pi_v<float>;
  // At half a turn of swing, any twist gives the same rotation.
  static constexpr double kMostSwingDegrees = 170;

  bool twists_freely() const { return high.z - low.z >= kAny; }

  Quatf rest;
  // Perpendicular and of length 1, in the bone's own space.
  Vec3f bend_axis;
  Vec3f side_axis;
  Vec3f twist_axis;
  Vec3f low = {-kAny, -kAny, -kAny};
  Vec3f high = {kAny, kAny, kAny};
  float cone = static_cast<float>(kMostSwingDegrees * kRadiansPerDegree);  // 0 for a hinge.
};

}  // namespace sinew

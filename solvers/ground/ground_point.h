// Tells steps in the ground from slopes, given two points on it.
#pragma once

#include <algorithm>

#include "sinew/engine/geometry.h"

namespace sinew {

// A face that leans by more than 55 degrees, whose cosine this is, is the riser of a step.
inline constexpr float kRiserCosine = 0.57F;

struct GroundPoint {
  Vec3d position;
  Vec3d normal;  // Of length 1.
};

// How much the slope at `from` climbs over the level part of `way`.
inline double RiseAlong(const GroundPoint& from, const Vec3d& way, const Vec3d& up) {
  const double cosine = Dot(from.normal, up);
  return cosine < kRiserCosine ? 0 : Dot(way, up) - Dot(way, from.normal) / cosine;
}

// The part of the climb from one point to another that neither one's slope accounts for. It is 0 on
// a plane, and across a crease between two planes.
inline double StepBetween(const GroundPoint& from, const GroundPoint& to, const Vec3d& up) {
  const Vec3d way = to.position - from.position;
  const double first = RiseAlong(from, way, up);
  const double second = RiseAlong(to, way, up);
  return Dot(way, up) - std::clamp(Dot(way, up), std::min(first, second), std::max(first, second));
}

}  // namespace sinew

// Fits a capsule or a box to a surface, so that the two look alike to a shooter.
//
// The surface is seen from nine sides, and each outline is kept as rows that run from its one edge
// to the other. A shape scores the area of those outlines that it covers, less a share of the air
// that it adds. Its own outline is convex and has a closed form, so a score costs the same for any
// mesh. A compass search then moves each face, end and angle in turn, with ever smaller steps.
// Nothing but arithmetic and square roots is used, so the fit has the same bits everywhere.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "sinew/engine/geometry.h"

namespace sinew {

struct OutlineBounds {
  void Add(const Vec3d& p) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
  }
  double DistanceTo(const Vec3d& p) const {
    return Length(p - Vec3d{std::clamp(p.x, low.x, high.x), std::clamp(p.y, low.y, high.y),
                            std::clamp(p.z, low.z, high.z)});
  }

  static constexpr double kFar = std::numeric_limits<double>::infinity();
  Vec3d low = {kFar, kFar, kFar};
  Vec3d high = {-kFar, -kFar, -kFar};
};

struct Edge {
  Vec3d from;
  Vec3d to;
};

struct FittedCapsule {
  // How far inside it the point is; below 0 outside.
  double Depth(const Vec3d& point) const;

  Vec3d start;
  Vec3d end;
  double radius = 0;
};

struct FittedBox {
  double Depth(const Vec3d& point) const;

  Vec3d centre;
  std::array<Vec3d, 3> axes;  // Near to X, Y and Z.
  std::array<double, 3> half_size = {};
};

struct OutlineFit {
  FittedCapsule capsule;
  FittedBox box;
  // 1 is a perfect fit.
  double capsule_score = 0;
  double box_score = 0;
};

// `edges` are those of the surface's polygons, which have some area.
OutlineFit FitOutline(std::span<const Edge> edges);

}  // namespace sinew

// A few points that stand for many: a greedy cover, in which a point is kept only if no kept one is
// near it.
#pragma once

#include <array>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "solvers/guard/envelope.h"

namespace sinew {

class PointCover {
 public:
  explicit PointCover(const Vec3d& first) : points_{first} {}

  // Keeps the point if none is within `spacing`, having moved it `inward` toward the nearest.
  void Add(const Vec3d& point, double spacing, double inward = 0) {
    if (points_.size() == kMostRegionPoints) return;
    // Most points fall in a small cell that was tried already, which saves the search.
    const Vec3d cell = point * (2 / spacing);
    if (!tried_.insert({std::floor(cell.x), std::floor(cell.y), std::floor(cell.z), spacing})
             .second) {
      return;
    }
    const Vec3d way = NearestOf(points_, point, spacing) - point;
    if (Length(way) > spacing) points_.push_back(point + Normalized(way) * inward);
  }

  const std::vector<Vec3d>& points() const { return points_; }

 private:
  std::vector<Vec3d> points_;
  absl::flat_hash_set<std::array<double, 4>> tried_;
};

}  // namespace sinew

// Finds the first of many triangles that a ray meets. A BVH only proposes candidates, from boxes
// that are padded so that its rounding cannot matter. The tests of ray.h and sweep.h pick the hit,
// so the answer does not depend on the shape of the tree.
#pragma once

#include <functional>

#include "solvers/ground/ray.h"
#include "solvers/ground/wide_bvh.h"

namespace sinew {

class TriangleIndex {
 public:
  using Corners = std::function<Triangle3d(uint32_t triangle)>;

  TriangleIndex(uint32_t count, Corners corners);

  // Of hits at the same t, that of the lowest triangle. Threads may cast at once.
  std::optional<RayHit> Cast(const Ray& ray, CastWork& work) const;
  // How many triangles' bounds a line along `up` crosses, on average where there are triangles.
  uint64_t Depth(const Vec3d& up) const;
  // The same for a sphere, as in sweep.h, against the triangles with `scale` applied.
  std::optional<RayHit> Sweep(const Ray& ray, double radius, const Vec3d& scale) const;
  // About how many triangles that tests, if they are spread evenly.
  uint64_t SweepWork(const Ray& ray, double radius, const Vec3d& scale) const;

 private:
  // The part of `ray` that is within `margin` of the box around all the triangles.
  std::optional<Ray> Clip(const Ray& ray, double margin = 0) const;

  uint32_t count_;
  Corners corners_;
  Vec3d centre_;  // The tree's floats are measured from here.
  Vec3d half_size_;
  double padding_ = 0;
  WideBvh tree_;
};

}  // namespace sinew

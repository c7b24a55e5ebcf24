// Finds the first of many triangles that a ray meets, through a BVH that Embree builds. Embree only
// proposes candidates, from boxes that are padded so that its rounding cannot matter. The tests of
// ray.h and sweep.h pick the hit, so the answer does not depend on Embree's instruction set or on
// the tree that it built.
#pragma once

#include <functional>
#include <memory>

#include "solvers/ground/ray.h"

struct RTCSceneTy;

namespace sinew {

class TriangleIndex {
 public:
  using Corners = std::function<Triangle3d(uint32_t triangle)>;

  // Builds on the calling thread. Null if Embree fails, as when it runs out of memory.
  static std::unique_ptr<TriangleIndex> Build(uint32_t count, Corners corners);

  // Of hits at the same t, that of the lowest triangle. Threads may cast at once.
  std::optional<RayHit> Cast(const Ray& ray, CastWork& work) const;
  // How many triangles' bounds a line along `up` crosses, on average where there are triangles.
  uint64_t Depth(const Vec3d& up) const;
  // The same for a sphere, as in sweep.h, against the triangles with `scale` applied.
  std::optional<RayHit> Sweep(const Ray& ray, double radius, const Vec3d& scale) const;
  // About how many triangles that tests, if they are spread evenly. Embree's own count would depend
  // on the CPU.
  uint64_t SweepWork(const Ray& ray, double radius, const Vec3d& scale) const;

 private:
  struct Callbacks;
  struct FirstHit;
  struct Search;
  class Sweeper;
  struct Release {
    void operator()(RTCSceneTy* scene) const;
  };

  TriangleIndex(uint32_t count, Corners corners);

  // The part of `ray` that is within `margin` of the box around all the triangles.
  std::optional<Ray> Clip(const Ray& ray, double margin = 0) const;

  uint32_t count_;
  Corners corners_;
  Vec3d centre_;  // Embree's floats are measured from here.
  Vec3d half_size_;
  double padding_ = 0;
  std::unique_ptr<RTCSceneTy, Release> scene_;
};

}  // namespace sinew

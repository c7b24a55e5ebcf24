// Rays against planes and triangles, in double precision. The triangle test is watertight: it
// projects the corners onto a plane across the ray, and takes the barycentric coordinates from 2D
// edge functions, on which neighbouring triangles agree exactly.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sinew/engine/geometry.h"

namespace sinew {

// The points origin + direction * t, for t from `near` to `far`. Either may be negative.
struct Ray {
  Vec3d At(double t) const { return origin + direction * t; }

  Vec3d origin;
  Vec3d direction;
  double near = 0;
  double far = 0;
};

struct RayHit {
  double t = 0;
  Vec3d normal;  // Of any length, to either side; a Ground's is of length 1, and faces back.
  uint64_t carrier = 0;  // The NameHash of the entity that carries what was hit, or 0.
};

// What casting has taken.
struct CastWork {
  // The triangles that were tested. It depends on the shape of a tree, so it only paces the work.
  uint64_t tested = 0;
  // If it is set, the triangles whose bounds the ray crosses are added, which is the same anywhere.
  std::optional<uint64_t> crossed;
};

using Triangle3d = std::array<Vec3d, 3>;

// Something seen edge on, such as a wall, is never hit.
std::optional<RayHit> HitPlane(const Ray& ray, const Vec3d& point, const Vec3d& normal);

// As a TriangleTest would give it, for a direction of any length but 0.
std::optional<RayHit> HitTriangle(const Ray& ray, const Triangle3d& corners);

// A ray, ready to meet many triangles. One that passes between two neighbours hits at least one.
class TriangleTest {
 public:
  // The direction is of length 1.
  explicit TriangleTest(const Ray& ray);

  std::optional<RayHit> Hit(const Triangle3d& corners) const;

 private:
  Ray ray_;
  Vec3d across_;
  Vec3d along_;
};

}  // namespace sinew

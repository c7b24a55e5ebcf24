// Spheres that move along a ray, against simple shapes, in double precision. Each test casts the
// sphere's centre at the Minkowski sum of the shape and the sphere, which is made of slabs and
// capsules.
//
// The ray's direction is of length 1, and it starts at t = 0. A hit's normal is of any length and
// points at the sphere's centre. A sphere that overlaps the shape at the start hits it at 0, with a
// normal of zeros.
#pragma once

#include <optional>

#include "solvers/ground/ray.h"

namespace sinew {

// The line's ends may coincide.
std::optional<RayHit> SweepAtLine(const Ray& ray, double radius, const Vec3d& from,
                                  const Vec3d& to);
// From either side.
std::optional<RayHit> SweepAtPlane(const Ray& ray, double radius, const Vec3d& point,
                                   const Vec3d& normal);
std::optional<RayHit> SweepAtTriangle(const Ray& ray, double radius, const Triangle3d& corners);
// A solid box about the origin, along the axes. The radius may be 0.
std::optional<RayHit> SweepAtBox(const Ray& ray, double radius, const Vec3d& half_size);

}  // namespace sinew

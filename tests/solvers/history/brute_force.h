// Rays against shapes, by a method that shares nothing with the engine's. A convex shape's signed
// distance is convex along a ray, so Newton's method from the start finds the first touch.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "tests/support/oracle.h"

namespace sinew::test {

// Unoptimised, Eigen is too slow for millions of these.
struct Point {
  static Point Of(const Eigen::Vector3d& v) { return {v.x(), v.y(), v.z()}; }
  static Point Of(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }

  Point operator+(const Point& p) const { return {x + p.x, y + p.y, z + p.z}; }
  Point operator-(const Point& p) const { return {x - p.x, y - p.y, z - p.z}; }
  Point operator*(double k) const { return {x * k, y * k, z * k}; }
  double Dot(const Point& p) const { return x * p.x + y * p.y + z * p.z; }
  double Norm() const { return std::sqrt(Dot(*this)); }

  double x = 0;
  double y = 0;
  double z = 0;
};

// The points within `radius` of a line or, if it has a half size, a box.
struct TrueShape {
  struct Gap {
    double distance;  // Negative inside.
    Point outward;
  };

  Gap GapTo(const Point& point) const;

  uint64_t session = 0;
  std::string name;
  Point from;
  Point to;
  double radius = 0;
  Point half_size;
  Eigen::Quaterniond rotation = Eigen::Quaterniond::Identity();
  std::array<Point, 3> axes;  // The rotation's columns.
};

// Scales must be the same on each axis, but for their signs.
TrueShape PlaceShape(const v1::Hitbox& hitbox, const Eigen::Affine3d& bone_to_world);
TrueShape BlendShapes(const TrueShape& from, const TrueShape& to, double fraction);

// How far a sphere goes along a unit direction before it touches any. Infinite if it never does.
// Two radii that bracket the true one give distances that bracket the true one.
double FirstTouch(std::span<const TrueShape> shapes, const Point& origin, const Point& direction,
                  double radius, uint64_t ignored = 0);

}  // namespace sinew::test

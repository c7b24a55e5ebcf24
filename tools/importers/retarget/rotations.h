// Directions, rotations and ramps, with no trigonometry, so that every CPU gives the same bits.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>

namespace sinew::retarget {

using Eigen::Quaterniond;
using Eigen::Vector3d;

// The axes of body space.
inline const Vector3d kLeft = Vector3d::UnitX();
inline const Vector3d kUp = Vector3d::UnitY();
inline const Vector3d kAhead = Vector3d::UnitZ();

// Cosines, by degrees.
inline constexpr double kCos5 = 0.99619;
inline constexpr double kCos10 = 0.98481;
inline constexpr double kCos15 = 0.96593;
inline constexpr double kCos20 = 0.93969;
inline constexpr double kCos35 = 0.81915;
inline constexpr double kCos50 = 0.64279;

inline double Cosine(const Vector3d& a, const Vector3d& b) {
  return a.normalized().dot(b.normalized());
}

// The cosine of the angle between two rotations.
inline double Cosine(const Quaterniond& a, const Quaterniond& b) {
  return 2 * a.dot(b) * a.dot(b) - 1;
}

// The part of `v` that is square to the unit vector `axis`.
inline Vector3d Across(const Vector3d& v, const Vector3d& axis) { return v - v.dot(axis) * axis; }

// A unit vector square to the unit vector `axis`, as near to `v` as there is one.
inline Vector3d UnitAcross(const Vector3d& v, const Vector3d& axis) {
  const Vector3d across = Across(v, axis);
  return across.squaredNorm() > 1e-20 ? across.normalized() : axis.unitOrthogonal();
}

// The coordinate axis that is nearest to `v`, with its sign.
inline Vector3d NearestAxis(const Vector3d& v) {
  Eigen::Index axis = 0;
  v.cwiseAbs().maxCoeff(&axis);
  return Vector3d::Unit(axis) * (v[axis] < 0 ? -1 : 1);
}

// The least rotation that takes one direction to another. None if either has no length.
inline Quaterniond Swing(const Vector3d& from, const Vector3d& to) {
  const Vector3d a = from.normalized();
  const Vector3d b = to.normalized();
  const double w = 1 + a.dot(b);
  const Vector3d axis = w > 1e-12 ? a.cross(b) : a.unitOrthogonal();
  return Quaterniond(w, axis.x(), axis.y(), axis.z()).normalized();
}

// Takes the direction `from` to `to`, and rolls about that to bring `from_side` nearest `to_side`.
inline Quaterniond Align(const Vector3d& from, const Vector3d& from_side, const Vector3d& to,
                         const Vector3d& to_side) {
  const Quaterniond swing = Swing(from, to);
  const Vector3d axis = swing * from.normalized();
  const Vector3d a = UnitAcross(swing * from_side, axis);
  const Vector3d b = UnitAcross(to_side, axis);
  const double w = 1 + a.dot(b);
  const Vector3d roll = w > 1e-12 ? a.cross(b) : axis;
  return Quaterniond(w, roll.x(), roll.y(), roll.z()).normalized() * swing;
}

// Goes smoothly from 0 at `none` to 1 at `full`, which may be the lower of the two.
inline double Ramp(double value, double none, double full) {
  const double part = std::clamp((value - none) / (full - none), 0.0, 1.0);
  return part * part * (3 - 2 * part);
}

}  // namespace sinew::retarget

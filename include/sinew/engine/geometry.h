// Geometry of one character: for compiling rigs and for the edges of a tick. Each function is a
// fixed sequence of IEEE operations, so it gives the same bits everywhere.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sinew {

template <typename T>
struct Vector3 {
  using Scalar = T;

  T x = 0;
  T y = 0;
  T z = 0;

  template <typename U>
  Vector3<U> As() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }
};

template <typename T>
struct Quaternion {
  using Scalar = T;

  T x = 0;
  T y = 0;
  T z = 0;
  T w = 1;

  template <typename U>
  Quaternion<U> As() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z), static_cast<U>(w)};
  }
};

using Vec3f = Vector3<float>;
using Vec3d = Vector3<double>;
using Quatf = Quaternion<float>;
using Quatd = Quaternion<double>;

// Scale, then rotate, then translate.
struct Transformd {
  Vec3d translation;
  Quatd rotation;
  Vec3d scale = {1, 1, 1};
};

inline constexpr double kRadiansPerDegree = std::numbers::pi / 180;

inline Vec3d operator+(const Vec3d& a, const Vec3d& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3d operator-(const Vec3d& a, const Vec3d& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3d operator*(const Vec3d& a, const Vec3d& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
inline Vec3d operator*(const Vec3d& v, double k) { return {v.x * k, v.y * k, v.z * k}; }
inline double Dot(const Vec3d& a, const Vec3d& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double Length(const Vec3d& v) { return std::sqrt(Dot(v, v)); }
inline double LargestAbs(const Vec3d& v) {
  return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)});
}

inline Vec3d Cross(const Vec3d& a, const Vec3d& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Zero stays zero.
inline Vec3d Normalized(const Vec3d& v) {
  const double length = Length(v);
  return length > 0 ? Vec3d{v.x / length, v.y / length, v.z / length} : Vec3d{};
}

inline Quatd operator*(const Quatd& a, const Quatd& b) {
  return {
      a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
      a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

inline Quatd Inverse(const Quatd& q) { return {-q.x, -q.y, -q.z, q.w}; }

inline Vec3d Rotate(const Quatd& q, const Vec3d& v) {
  const Vec3d axis = {q.x, q.y, q.z};
  const Vec3d twice = Cross(axis, v) * 2;
  return v + twice * q.w + Cross(axis, twice);
}

// An axis of rotation as seen through the mirrors in `scale`.
inline Vec3d MirrorAxis(const Vec3d& axis, const Vec3d& scale) {
  const auto sign = [](double a, double b) {
    return std::signbit(a) != std::signbit(b) ? -1. : 1.;
  };
  return axis * Vec3d{sign(scale.y, scale.z), sign(scale.x, scale.z), sign(scale.x, scale.y)};
}

inline Vec3d Apply(const Transformd& transform, const Vec3d& point) {
  return transform.translation + Rotate(transform.rotation, transform.scale * point);
}

// The translation is exact; the rest leaves out any shear. So compose a path from its last bone
// upward, and its position is exact under any scales.
inline Transformd Compose(const Transformd& parent, const Transformd& child) {
  const Quatd& q = child.rotation;
  const Vec3d axis = MirrorAxis({q.x, q.y, q.z}, parent.scale);
  return {Apply(parent, child.translation), parent.rotation * Quatd{axis.x, axis.y, axis.z, q.w},
          parent.scale * child.scale};
}

}  // namespace sinew

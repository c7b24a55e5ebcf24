// Vectors on lanes.
#if defined(SINEW_MATH_VEC3_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_MATH_VEC3_INL_H_
#undef SINEW_MATH_VEC3_INL_H_
#else
#define SINEW_MATH_VEC3_INL_H_
#endif

#include "solvers/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

struct Vec3 {
  Float x, y, z;
};

SINEW_INLINE Vec3 NoVector() { return {0.0F, 0.0F, 0.0F}; }
SINEW_INLINE Vec3 Splat(const Vec3f& v) { return {v.x, v.y, v.z}; }

SINEW_INLINE Vec3 Load(const Rows<Vec3f>& rows, Slice slice) {
  return {LoadRow(rows.row[0], slice), LoadRow(rows.row[1], slice), LoadRow(rows.row[2], slice)};
}

SINEW_INLINE void Store(const Vec3& v, Rows<Vec3f>& rows, Slice slice) {
  StoreRow(v.x, rows.row[0], slice);
  StoreRow(v.y, rows.row[1], slice);
  StoreRow(v.z, rows.row[2], slice);
}

SINEW_INLINE Vec3 Select(const Mask& mask, const Vec3& yes, const Vec3& no) {
  return {Select(mask, yes.x, no.x), Select(mask, yes.y, no.y), Select(mask, yes.z, no.z)};
}

SINEW_INLINE Vec3 operator+(const Vec3& a, const Vec3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
SINEW_INLINE Vec3 operator-(const Vec3& a, const Vec3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
SINEW_INLINE Vec3 operator*(const Vec3& a, const Vec3& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
SINEW_INLINE Vec3 operator/(const Vec3& a, const Vec3& b) {
  return {a.x / b.x, a.y / b.y, a.z / b.z};
}
SINEW_INLINE Vec3 operator*(const Vec3& v, const Float& k) { return {v.x * k, v.y * k, v.z * k}; }
SINEW_INLINE Vec3 operator-(const Vec3& v) { return {-v.x, -v.y, -v.z}; }

SINEW_INLINE Float Dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
SINEW_INLINE Float Length(const Vec3& v) { return Sqrt(Dot(v, v)); }

SINEW_INLINE Vec3 Cross(const Vec3& a, const Vec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// The part of `v` that is perpendicular to a unit `axis`.
SINEW_INLINE Vec3 Reject(const Vec3& v, const Vec3& axis) { return v - axis * Dot(v, axis); }

// Below this squared length, floats no longer hold a vector's direction.
inline constexpr float kTinySquare = 1e-30F;

// `v` at length 1, or `fallback` where it is too short to have a direction.
SINEW_INLINE Vec3 NormalizedOr(const Vec3& v, const Vec3& fallback) {
  const Float square = Dot(v, v);
  const Vec3 unit = v * (1.0F / Sqrt(square));
  const Mask tiny = square < kTinySquare;
  if (Any(tiny)) [[unlikely]]
    return Select(tiny, fallback, unit);
  return unit;
}

// Some unit vector that is perpendicular to a unit `v`.
SINEW_INLINE Vec3 AnyPerpendicular(const Vec3& v) {
  const Vec3 across = Select(Abs(v.y) < 0.9F, Vec3{v.z, 0.0F, -v.x}, Vec3{v.y, -v.x, 0.0F});
  return across * (1.0F / Length(across));
}

// The direction of a x b, for vectors of about unit length. Where they are parallel, it is some
// direction perpendicular to `a`.
SINEW_INLINE Vec3 UnitCross(const Vec3& a, const Vec3& b) {
  const Vec3 cross = Cross(a, b);
  const Float square = Dot(cross, cross);
  const Vec3 unit = cross * (1.0F / Sqrt(square));
  const Mask parallel = square < 1e-4F;
  if (Any(parallel)) [[unlikely]]
    return Select(parallel, AnyPerpendicular(a), unit);
  return unit;
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

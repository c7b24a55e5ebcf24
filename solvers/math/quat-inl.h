// Rotations on lanes.
#if defined(SINEW_MATH_QUAT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_MATH_QUAT_INL_H_
#undef SINEW_MATH_QUAT_INL_H_
#else
#define SINEW_MATH_QUAT_INL_H_
#endif

#include "solvers/math/trig-inl.h"
#include "solvers/math/vec3-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

struct Quat {
  Vec3 v;
  Float w;
};

SINEW_INLINE Quat Splat(const Quatf& q) { return {{q.x, q.y, q.z}, q.w}; }
SINEW_INLINE Quat NoRotation() { return Splat(Quatf{}); }

SINEW_INLINE Quat Load(const Rows<Quatf>& rows, Slice slice) {
  return {{LoadRow(rows.row[0], slice), LoadRow(rows.row[1], slice), LoadRow(rows.row[2], slice)},
          LoadRow(rows.row[3], slice)};
}

SINEW_INLINE void Store(const Quat& q, Rows<Quatf>& rows, Slice slice) {
  StoreRow(q.v.x, rows.row[0], slice);
  StoreRow(q.v.y, rows.row[1], slice);
  StoreRow(q.v.z, rows.row[2], slice);
  StoreRow(q.w, rows.row[3], slice);
}

SINEW_INLINE Quat Select(const Mask& mask, const Quat& yes, const Quat& no) {
  return {Select(mask, yes.v, no.v), Select(mask, yes.w, no.w)};
}

SINEW_INLINE Quat operator+(const Quat& a, const Quat& b) { return {a.v + b.v, a.w + b.w}; }
SINEW_INLINE Quat operator*(const Quat& q, const Float& k) { return {q.v * k, q.w * k}; }

// `b`, then `a`.
SINEW_INLINE Quat operator*(const Quat& a, const Quat& b) {
  return {b.v * a.w + a.v * b.w + Cross(a.v, b.v), a.w * b.w - Dot(a.v, b.v)};
}

SINEW_INLINE Float Dot(const Quat& a, const Quat& b) { return Dot(a.v, b.v) + a.w * b.w; }
SINEW_INLINE Quat Inverse(const Quat& q) { return {-q.v, q.w}; }
SINEW_INLINE Quat Normalized(const Quat& q) { return q * (1.0F / Sqrt(Dot(q, q))); }

SINEW_INLINE Vec3 Rotate(const Quat& q, const Vec3& v) {
  const Vec3 half = Cross(q.v, v);
  const Vec3 twice = half + half;
  return v + twice * q.w + Cross(q.v, twice);
}

SINEW_INLINE Vec3 Unrotate(const Quat& q, const Vec3& v) {
  const Vec3 half = Cross(q.v, v);
  const Vec3 twice = half + half;
  return v - twice * q.w + Cross(q.v, twice);
}

// `axis` has length 1.
SINEW_INLINE Quat AboutAxis(const Vec3& axis, const Float& angle) {
  const SineCosine half = SinCos(angle * 0.5F);
  return {axis * half.sine, half.cosine};
}

// How far `q` turns about a unit `axis`, from -pi to pi.
SINEW_INLINE Float TwistAngle(const Quat& q, const Vec3& axis) {
  return 2.0F * Atan2(FlipSign(Dot(q.v, axis), q.w), Abs(q.w));
}

// `q` or its negative, which is the same rotation: whichever is nearer to `reference`.
SINEW_INLINE Quat NearestSign(const Quat& q, const Quat& reference) {
  return q * FlipSign(1.0F, Dot(q, reference));
}

// Normalized and NearestSign in one product. It is NaN where `witness` is not finite: an overflow,
// or a scale of 0, must not come out as a plausible pose.
SINEW_INLINE Quat Settled(const Quat& q, const Quat& reference, const Float& witness) {
  return q * (FlipSign(1.0F + 0.0F * witness, Dot(q, reference)) / Sqrt(Dot(q, q)));
}

// At a steady speed along the shortest arc.
SINEW_INLINE Quat Slerp(const Quat& from, const Quat& to, const Float& t) {
  // The textbook weights are sin(t * arc) / sin(arc). Normalising supplies the common factor.
  const Float cosine = Dot(from, to);
  const Float squared_arc = SquaredAcos(Abs(cosine));
  const Float s = 1.0F - t;
  return Normalized(from * (s * SincOfSquare(s * s * squared_arc)) +
                    to * FlipSign(t * SincOfSquare(t * t * squared_arc), cosine));
}

// Slerp from no rotation.
SINEW_INLINE Quat PartOf(const Quat& q, const Float& t) {
  const Float squared_arc = SquaredAcos(Abs(q.w));
  const Float square = t * t * squared_arc;
  return {q.v * FlipSign(t * SincOfSquare(square) / SincOfSquare(squared_arc), q.w),
          CosineOfSquare(square)};
}

// Slerp that returns the very bits of `from` at weight 0, and of `to` at weight 1.
SINEW_INLINE Quat Blend(const Quat& from, const Quat& to, const Float& weight) {
  const Mask acts = weight > 0.0F;
  const Mask partly = acts & (weight < 1.0F);
  const Quat ends = Select(acts, to, from);
  return Any(partly) ? Select(partly, Slerp(from, to, weight), ends) : ends;
}

// The least rotation that takes one unit vector to another. Opposites turn about any perpendicular.
SINEW_INLINE Quat ShortestArc(const Vec3& from, const Vec3& to) {
  const Vec3 between = from + to;
  const Mask opposite = Dot(between, between) < 1e-10F;
  const Quat arc = Normalized({Cross(from, between), 0.5F * Dot(between, between)});
  return Any(opposite) ? Select(opposite, Quat{AnyPerpendicular(from), 0.0F}, arc) : arc;
}

// From `from` to `to` as seen along a unit `axis`, anticlockwise, from -pi to pi.
SINEW_INLINE Float AngleAbout(const Vec3& axis, const Vec3& from, const Vec3& to) {
  const Vec3 flat = Reject(from, axis);
  return Atan2(Dot(axis, Cross(flat, to)), Dot(flat, Reject(to, axis)));
}

// Two perpendicular unit vectors, which fix an orientation.
struct Basis {
  Vec3 first;
  Vec3 second;
};

// RotationBetween, with a length from 2 to 4.
SINEW_INLINE Quat LongRotationBetween(const Basis& from, const Basis& to) {
  const Vec3 from_third = Cross(from.first, from.second);
  const Vec3 to_third = Cross(to.first, to.second);
  // The matrix's columns: where it takes each axis.
  const Vec3 x = to.first * from.first.x + to.second * from.second.x + to_third * from_third.x;
  const Vec3 y = to.first * from.first.y + to.second * from.second.y + to_third * from_third.y;
  const Vec3 z = to.first * from.first.z + to.second * from.second.z + to_third * from_third.z;

  // Each candidate is the quaternion times one of its own components; take one that is not small.
  const Vec3 times_w = {y.z - z.y, z.x - x.z, x.y - y.x};
  const Float xy = x.y + y.x;
  const Float xz = x.z + z.x;
  const Float yz = y.z + z.y;
  const Float above = 1.0F + z.z;
  const Float below = 1.0F - z.z;
  const Quat by_x = {{below + (x.x - y.y), xy, xz}, times_w.x};
  const Quat by_y = {{xy, below - (x.x - y.y), yz}, times_w.y};
  const Quat by_z = {{xz, yz, above - (x.x + y.y)}, times_w.z};
  const Quat by_w = {times_w, above + (x.x + y.y)};
  return Select(z.z < 0.0F, Select(x.x > y.y, by_x, by_y), Select(x.x + y.y < 0.0F, by_z, by_w));
}

// The rotation that takes `from` to `to`. Unlike a product of shortest arcs, it is as exact at half
// a turn as anywhere else.
SINEW_INLINE Quat RotationBetween(const Basis& from, const Basis& to) {
  return Normalized(LongRotationBetween(from, to));
}

// An axis of rotation as seen through the mirrors in `scale`.
SINEW_INLINE Vec3 MirrorAxis(const Vec3& axis, const Vec3& scale) {
  return {FlipSign(axis.x, scale.y * scale.z), FlipSign(axis.y, scale.x * scale.z),
          FlipSign(axis.z, scale.x * scale.y)};
}

SINEW_INLINE Quat Mirror(const Quat& q, const Vec3& scale) { return {MirrorAxis(q.v, scale), q.w}; }

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

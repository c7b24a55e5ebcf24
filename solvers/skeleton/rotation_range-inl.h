// Rotation ranges on lanes. Rotations here are local: in the space of the bone's parent.
#if defined(SINEW_SKELETON_ROTATION_RANGE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_SKELETON_ROTATION_RANGE_INL_H_
#undef SINEW_SKELETON_ROTATION_RANGE_INL_H_
#else
#define SINEW_SKELETON_ROTATION_RANGE_INL_H_
#endif

#include "solvers/math/quat-inl.h"
#include "solvers/skeleton/rotation_range.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

SINEW_INLINE Vec3 ClampEach(const Vec3& v, const Vec3f& low, const Vec3f& high) {
  return {Clamp(v.x, low.x, high.x), Clamp(v.y, low.y, high.y), Clamp(v.z, low.z, high.z)};
}

SINEW_INLINE Float SwingOf(const Vec3& parts) {
  return Sqrt(parts.x * parts.x + parts.y * parts.y);
}

SINEW_OUTLINE Vec3 ToParts(const RotationRange& range, const Quat& rotation) {
  const Quat from_rest = Inverse(Splat(range.rest)) * rotation;
  const Vec3 v = from_rest.v * FlipSign(1.0F, from_rest.w);
  const Float w = Abs(from_rest.w);
  const Float bend = Dot(v, Splat(range.bend_axis));
  const Float side = Dot(v, Splat(range.side_axis));
  const Float along = Dot(v, Splat(range.twist_axis));

  // Of half the swing. Taking the twist out turns (bend, side) by half of that twist.
  const Float swing_sine = Sqrt(bend * bend + side * side);
  const Float swing_cosine = Sqrt(along * along + w * w);
  const Mask has_twist = swing_cosine > 1e-6F;
  const Float twist_sine = Select(has_twist, along, 0.0F);
  const Float twist_cosine = Select(has_twist, w, 1.0F);
  const Float scale = 2.0F * Atan2(swing_sine, swing_cosine) /
                      (Max(swing_sine, 1e-12F) * Select(has_twist, swing_cosine, 1.0F));

  const float middle = (range.low.z + range.high.z) / 2;
  return {(twist_cosine * bend - twist_sine * side) * scale,
          (twist_cosine * side + twist_sine * bend) * scale,
          middle + WrapAngle(2.0F * Atan2(twist_sine, twist_cosine) - middle)};
}

SINEW_INLINE Quat SwingFromParts(const RotationRange& range, const Vec3& parts) {
  const Float half = 0.5F * SwingOf(parts);
  const Vec3 swing = Splat(range.bend_axis) * parts.x + Splat(range.side_axis) * parts.y;
  return {swing * (0.5F * SincOfSquare(half * half)), CosineOfSquare(half * half)};
}

SINEW_OUTLINE Quat FromParts(const RotationRange& range, const Vec3& parts) {
  return Normalized(Splat(range.rest) * SwingFromParts(range, parts) *
                    AboutAxis(Splat(range.twist_axis), parts.z));
}

SINEW_INLINE Vec3 LimitParts(const RotationRange& range, const Vec3& parts) {
  const Vec3 boxed = ClampEach(parts, range.low, range.high);
  const Float swing = SwingOf(boxed);
  const Float share = Select(swing > range.cone, range.cone / swing, 1.0F);
  return {boxed.x * share, boxed.y * share, boxed.z};
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

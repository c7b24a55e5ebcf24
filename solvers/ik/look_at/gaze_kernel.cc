// Between directions and spherical coordinates about the incoming gaze.
#include "solvers/ik/look_at/look_at_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/look_at/gaze_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/look_at/gaze-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

YawPitch TurnTo(const Gaze& gaze, const Vec3& direction, const Float& side, float overlap) {
  const Vec3 unit = NormalizedOr(direction, gaze.forward);
  const Float ahead = Dot(unit, gaze.ahead);
  const Float left = Dot(unit, gaze.left);
  const Float yaw = Atan2(left, ahead);
  return {Select(FlipSign(yaw, side) < overlap - kPi, yaw + FlipSign(2 * kPi, side), yaw),
          Atan2(Dot(unit, gaze.up), Sqrt(ahead * ahead + left * left)) - gaze.pitch};
}

Vec3 DirectionAfter(const Gaze& gaze, const YawPitch& turn) {
  const SineCosine yaw = SinCos(turn.yaw);
  const SineCosine pitch = SinCos(gaze.pitch + turn.pitch);
  return (gaze.ahead * yaw.cosine + gaze.left * yaw.sine) * pitch.cosine + gaze.up * pitch.sine;
}

// The yaw of a target that passes overhead swings half a turn in an instant. A head that its clamp
// holds lower would swing with it, so within 15 degrees of the vertical the yaw fades out.
YawPitch Allowed(const Gaze& gaze, const YawPitch& wanted) {
  const YawPitch clamped = Clamped(gaze.settings, wanted);
  const Float target_gap = kPi / 2 - Abs(gaze.pitch + wanted.pitch);
  const Float fade_gap = Min(kPi / 2 - Abs(gaze.pitch + clamped.pitch), kPi / 12);
  const Float fade = Select(target_gap < fade_gap, Clamp(target_gap / fade_gap, 0.0F, 1.0F), 1.0F);
  return {clamped.yaw * fade, clamped.pitch};
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

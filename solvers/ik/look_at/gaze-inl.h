// A gaze as a yaw and a pitch, on lanes. Vectors are in the links' space.
#if defined(SINEW_IK_LOOK_AT_GAZE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_LOOK_AT_GAZE_INL_H_
#undef SINEW_IK_LOOK_AT_GAZE_INL_H_
#else
#define SINEW_IK_LOOK_AT_GAZE_INL_H_
#endif

#include "solvers/ik/links-inl.h"
#include "solvers/ik/look_at/look_at_kernel.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// YawPitchf, on lanes.
struct YawPitch {
  Float yaw;
  Float pitch;
};

SINEW_INLINE YawPitch NoTurn() { return {0.0F, 0.0F}; }

SINEW_INLINE YawPitch operator+(const YawPitch& a, const YawPitch& b) {
  return {a.yaw + b.yaw, a.pitch + b.pitch};
}
SINEW_INLINE YawPitch operator-(const YawPitch& a, const YawPitch& b) {
  return {a.yaw - b.yaw, a.pitch - b.pitch};
}
SINEW_INLINE YawPitch operator*(const YawPitch& a, const Float& k) {
  return {a.yaw * k, a.pitch * k};
}
SINEW_INLINE Float Length(const YawPitch& a) { return Sqrt(a.yaw * a.yaw + a.pitch * a.pitch); }

SINEW_INLINE YawPitch Select(const Mask& mask, const YawPitch& yes, const YawPitch& no) {
  return {Select(mask, yes.yaw, no.yaw), Select(mask, yes.pitch, no.pitch)};
}

// The incoming pose's gaze, which turns are measured from.
struct Gaze {
  const LookAtSettings& settings;
  Vec3 origin;
  Vec3 forward;
  // Perpendicular unit vectors. Yaw is about `up`.
  Vec3 ahead;
  Vec3 left;
  Vec3 up;
  Float pitch;  // Of `forward`, from `ahead`.
};

// The turn that looks along `direction`. Behind the head its yaw is given the sign of `side`, if
// that takes it no more than `overlap` past half a turn.
YawPitch TurnTo(const Gaze& gaze, const Vec3& direction, const Float& side, float overlap);

// An overlap that only covers rounding: with it, a target dead behind is always on one side.
inline constexpr float kDeadBehind = 1e-4F;

// The direction that `turn` looks along.
Vec3 DirectionAfter(const Gaze& gaze, const YawPitch& turn);

SINEW_INLINE YawPitch Clamped(const LookAtSettings& settings, const YawPitch& turn) {
  return {Clamp(turn.yaw, -settings.yaw.radians, settings.yaw.radians),
          Clamp(turn.pitch, -settings.pitch.radians, settings.pitch.radians)};
}

// The turn within the clamps that stands in for `wanted`.
YawPitch Allowed(const Gaze& gaze, const YawPitch& wanted);

SINEW_INLINE Mask IsPastClamp(const LookAtSettings& settings, const YawPitch& turn) {
  return Length(turn - Clamped(settings, turn)) > 1e-5F;
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

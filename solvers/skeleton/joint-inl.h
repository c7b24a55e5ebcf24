// Joints on lanes. Rotations here are local: in the space of the bone's parent.
#if defined(SINEW_SKELETON_JOINT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_SKELETON_JOINT_INL_H_
#undef SINEW_SKELETON_JOINT_INL_H_
#else
#define SINEW_SKELETON_JOINT_INL_H_
#endif

#include "solvers/math/quat-inl.h"
#include "solvers/skeleton/joint.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// `angle` give or take whole turns: whichever is nearest the middle of the range. Clamping that
// picks the nearer stop round the circle.
SINEW_INLINE Float NearRange(const Joint& hinge, const Float& angle) {
  return hinge.centre + WrapAngle(angle - hinge.centre);
}

SINEW_INLINE Float HingeAngle(const Joint& hinge, const Quat& rotation) {
  return NearRange(hinge, TwistAngle(Inverse(Splat(hinge.rest)) * rotation, Splat(hinge.axis)));
}

SINEW_INLINE Quat HingeRotation(const Joint& hinge, const Float& angle) {
  return Splat(hinge.rest) * AboutAxis(Splat(hinge.axis), angle);
}

SINEW_INLINE Float LimitAngle(const Joint& hinge, const Float& angle) {
  if (!hinge.limited) return angle;
  return Clamp(angle, hinge.centre - hinge.half_range, hinge.centre + hinge.half_range);
}

struct Constrained {
  Quat rotation;
  Mask clamped;  // The joint kept it from the rotation that was wanted.
};

// The legal rotation nearest to `wanted`.
SINEW_INLINE Constrained Constrain(const Joint& joint, const Quat& wanted) {
  if (!joint.hinged) return {wanted, Load(LaneMask(), Slice{})};
  const Quat legal =
      NearestSign(HingeRotation(joint, LimitAngle(joint, HingeAngle(joint, wanted))), wanted);
  const Quat lost = legal + wanted * -1.0F;
  // Zero times the loss passes a NaN on, which clamping would otherwise hide.
  return {legal + lost * 0.0F, Dot(lost, lost) > 1e-9F};
}

// Blend, but a limited hinge goes by its angle, so that it never swings through its forbidden part.
SINEW_INLINE Quat BlendJoint(const Joint& joint, const Quat& from, const Quat& to,
                             const Float& weight) {
  const Quat direct = Blend(from, to, weight);
  if (!joint.limited) return direct;
  const Mask partly = (weight > 0.0F) & (weight < 1.0F);
  if (!Any(partly)) return direct;
  const Float from_angle = HingeAngle(joint, from);
  const Quat off_axis = Inverse(HingeRotation(joint, from_angle)) * from;
  const Quat turned = HingeRotation(joint, Lerp(from_angle, HingeAngle(joint, to), weight));
  // As above, `direct` passes a NaN on.
  const Quat blended = turned * Slerp(off_axis, NoRotation(), weight) + direct * 0.0F;
  return Select(partly, NearestSign(blended, from), direct);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

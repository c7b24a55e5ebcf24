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

SINEW_OUTLINE Float HingeAngle(const Joint& hinge, const Quat& rotation) {
  return NearRange(hinge, TwistAngle(Inverse(Splat(hinge.rest)) * rotation, Splat(hinge.axis)));
}

SINEW_OUTLINE Quat HingeRotation(const Joint& hinge, const Float& angle) {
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

SINEW_OUTLINE Constrained ConstrainHinge(const Joint& hinge, const Quat& wanted) {
  const Quat legal =
      NearestSign(HingeRotation(hinge, LimitAngle(hinge, HingeAngle(hinge, wanted))), wanted);
  const Quat lost = legal + wanted * -1.0F;
  // Zero times the loss passes a NaN on, which clamping would otherwise hide.
  return {legal + lost * 0.0F, Dot(lost, lost) > 1e-9F};
}

// The legal rotation nearest to `wanted`.
SINEW_INLINE Constrained Constrain(const Joint& joint, const Quat& wanted) {
  return joint.hinged ? ConstrainHinge(joint, wanted) : Constrained{wanted, NoLanes()};
}

SINEW_OUTLINE Quat BlendByAngle(const Joint& hinge, const Quat& from, const Quat& to,
                                const Float& weight) {
  const Float from_angle = HingeAngle(hinge, from);
  const Quat off_axis = Inverse(HingeRotation(hinge, from_angle)) * from;
  const Quat turned = HingeRotation(hinge, Lerp(from_angle, HingeAngle(hinge, to), weight));
  // As above, `to` passes a NaN on.
  return NearestSign(turned * Slerp(off_axis, NoRotation(), weight) + to * 0.0F, from);
}

// From one rotation toward another, with the very bits of `from` at weight 0 and of `to` at
// weight 1. A limited hinge goes by its angle, so that it never swings through its forbidden part.
SINEW_INLINE Quat BlendJoint(const Joint& joint, const Quat& from, const Quat& to,
                             const Float& weight) {
  const Mask acts = weight > 0.0F;
  const Mask partly = acts & (weight < 1.0F);
  const Quat ends = Select(acts, to, from);
  if (!Any(partly)) return ends;
  return Select(partly,
                joint.limited ? BlendByAngle(joint, from, to, weight) : Slerp(from, to, weight),
                ends);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

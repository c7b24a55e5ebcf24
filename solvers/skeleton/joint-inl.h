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

// For a hinge that `winds`: `angle` give or take whole turns, whichever is within the stops and
// nearest to `near`.
SINEW_OUTLINE Float NearestTurn(const Joint& hinge, const Float& angle, const Float& near) {
  constexpr float kTurn = 2 * kPi;
  constexpr float kSlack = 1e-3F;  // A hinge at its stop must not round into the next turn.
  const Float turns = Round((Clamp(near, hinge.low, hinge.high) - angle) * (1 / kTurn));
  const Float nearest = angle + turns * kTurn;
  return Select(nearest > hinge.high + kSlack, nearest - kTurn,
                Select(nearest < hinge.low - kSlack, nearest + kTurn, nearest));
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

// What is left of `swing`, which is about an axis perpendicular to the joint's, inside the cone.
SINEW_INLINE Quat LimitSwing(const Joint& ball, const Quat& swing) {
  if (!ball.coned) return swing;
  const SineCosine half = SinCos(ball.cone / 2);
  const Float sine = Length(swing.v);
  const Quat on_cone = {swing.v * FlipSign(half.sine / sine, swing.w), half.cosine};
  return Select(sine * half.cosine > Abs(swing.w) * half.sine, on_cone, swing);
}

// A rotation from rest is a twist about the joint's axis, then a swing of that axis. A hinge keeps
// only the twist.
SINEW_OUTLINE Constrained ConstrainParts(const Joint& joint, const Quat& wanted) {
  const Vec3 axis = Splat(joint.axis);
  const Quat from_rest = Inverse(Splat(joint.rest)) * wanted;
  const Float twist = NearRange(joint, TwistAngle(from_rest, axis));
  Quat parts = AboutAxis(axis, LimitAngle(joint, twist));
  if (!joint.hinged) parts = LimitSwing(joint, from_rest * AboutAxis(axis, -twist)) * parts;

  const Quat legal = NearestSign(Normalized(Splat(joint.rest) * parts), wanted);
  const Quat lost = legal + wanted * -1.0F;
  // Zero times the loss passes a NaN on, which clamping would otherwise hide.
  return {legal + lost * 0.0F, Dot(lost, lost) > 1e-10F};
}

// The legal rotation nearest to `wanted`.
SINEW_INLINE Constrained Constrain(const Joint& joint, const Quat& wanted) {
  return joint.free() ? Constrained{wanted, NoLanes()} : ConstrainParts(joint, wanted);
}

// The shortest arc between two legal rotations can pass through illegal ones. So a limited hinge
// goes by its angle, and a ball that starts legal is kept so.
SINEW_OUTLINE Quat BlendWithinLimits(const Joint& joint, const Quat& from, const Quat& to,
                                     const Float& weight) {
  if (!joint.hinged) {
    const Quat direct = Slerp(from, to, weight);
    return Select(ConstrainParts(joint, from).clamped, direct,
                  ConstrainParts(joint, direct).rotation);
  }
  const Float from_angle = HingeAngle(joint, from);
  const Quat off_axis = Inverse(HingeRotation(joint, from_angle)) * from;
  const Quat turned = HingeRotation(joint, Lerp(from_angle, HingeAngle(joint, to), weight));
  // As above, `to` passes a NaN on.
  return NearestSign(Normalized(turned * Slerp(off_axis, NoRotation(), weight)) + to * 0.0F, from);
}

// Blend, within the joint's limits.
SINEW_INLINE Quat BlendJoint(const Joint& joint, const Quat& from, const Quat& to,
                             const Float& weight) {
  const Quat direct = Blend(from, to, weight);
  if (!joint.limited && !joint.coned) return direct;
  const Mask partly = (weight > 0.0F) & (weight < 1.0F);
  return Any(partly) ? Select(partly, BlendWithinLimits(joint, from, to, weight), direct) : direct;
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

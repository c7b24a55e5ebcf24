// Where a person's elbow goes, on lanes. With the shoulder and the wrist fixed, the elbow lies on a
// circle about the line between them. Its side is its direction from that line, and to swivel is to
// go round the circle. A positive swivel takes an elbow that points down outward, and then up.
#if defined(SINEW_IK_ARM_SWIVEL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_ARM_SWIVEL_INL_H_
#undef SINEW_IK_ARM_SWIVEL_INL_H_
#else
#define SINEW_IK_ARM_SWIVEL_INL_H_
#endif

#include "solvers/ik/arm/posture-inl.h"
#include "solvers/ik/limb/bend_plane-inl.h"
#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

struct ElbowCircle {
  Vec3 line;  // The direction from the shoulder to the wrist.
  Vec3 centre;
  Float radius;
};

SINEW_OUTLINE Vec3 Swivelled(const ArmShape& shape, const Vec3& line, const Vec3& side,
                             const Float& angle) {
  const SineCosine turn = SinCos(angle * shape.handedness);
  return side * turn.cosine + Cross(line, side) * turn.sine;
}

// The side that a hand's place alone suggests. No choice of sides is smooth for every direction of
// the line (the hairy ball theorem). This one carries "down" from the middle of the arm's range
// along the shortest arc, so its one singularity is opposite to that: through the shoulder blade,
// where no hand goes. The swivel from there is a least-squares fit: see docs/humanoid.md.
SINEW_OUTLINE Vec3 NaturalSide(const ArmShape& shape, const Vec3& line, const HandPlace& hand) {
  const Vec3 middle = (Splat(shape.outward) + Splat(shape.forward)) * 0.70710678F;
  const Float swivel =
      1.0F - 0.38F * hand.outward - 0.16F * hand.forward + hand.up * (1.38F * hand.forward - 0.8F);
  return Swivelled(shape, line, CarryAlong(-Splat(shape.up), middle, line), swivel);
}

// The swivel from the natural `side` that eases the wrist, for a `hand` with this frame. `forearm`
// is that bone's direction, as parts along the line and toward the side. The result is made of
// sines and cosines, and no angles, so that no rotation of the hand can make the elbow jump.
SINEW_OUTLINE Float SwivelForHand(const ArmShape& shape, const Vec3& line, const Vec3& side,
                                  const SineCosine& forearm, const Quat& hand) {
  // In radians. The elbow goes behind the fingers. It follows a small roll a little, and a large
  // one much more: a thumb turned down lifts it, and a palm turned up tucks it in.
  constexpr float kBehindFingers = 0.5F;
  constexpr float kWithSmallRoll = 0.2F;
  constexpr float kWithLargeRoll = 1.1F;

  const Vec3 along = Rotate(hand, Splat(shape.hand_along));
  const Vec3 hand_hinge = Rotate(hand, Splat(shape.hand_hinge));
  const Vec3 hand_third = Cross(along, hand_hinge);
  const Vec3 hinge = Cross(side, line);
  const Vec3 third = Cross(line * forearm.cosine + side * forearm.sine, hinge);
  // Of the hand's roll about the forearm. Both shrink to 0 as the wrist folds back on itself.
  const Float cosine = 0.5F * (Dot(hinge, hand_hinge) + Dot(third, hand_third));
  const Float sine = 0.5F * (Dot(third, hand_hinge) - Dot(hinge, hand_third));
  const Float large = 0.5F * (Sqrt(cosine * cosine + sine * sine) - cosine);
  return (kBehindFingers * Dot(along, hinge) +
          sine * (kWithSmallRoll + kWithLargeRoll * large * large)) *
         shape.handedness;
}

struct TrunkCapsule {
  Vec3 bottom;
  Vec3 axis;  // From there to the top.
  Float radius;
};

// To `point`, from the nearest point of the capsule's axis.
SINEW_OUTLINE Vec3 FromAxis(const TrunkCapsule& capsule, const Vec3& point) {
  const Vec3 offset = point - capsule.bottom;
  const Float along = Dot(offset, capsule.axis) / Dot(capsule.axis, capsule.axis);
  return offset - capsule.axis * Clamp(along, 0.0F, 1.0F);
}

// Swivels an elbow that is in the trunk out of it, by damped steps of Newton's method. The damping
// leaves alone an elbow that swivelling cannot help, such as that of a straight arm.
SINEW_OUTLINE Vec3 OutOfTrunk(const TrunkCapsule& trunk, const ElbowCircle& circle, Vec3 side) {
  constexpr int kSteps = 4;
  // A step is at most this part of the angle from the deepest place. An elbow that has to pass
  // through the trunk, because the whole arm does, then hurries and does not leap.
  constexpr float kLongestStep = 0.4F;
  const Float least_slope = 0.15F * trunk.radius;
  for (int step = 0; step < kSteps; ++step) {
    const Vec3 away = FromAxis(trunk, circle.centre + side * circle.radius);
    const Float gap = Length(away);
    const Float depth = trunk.radius - gap;
    const Mask inside = depth > 0.0F;
    if (!Any(inside)) break;
    const Vec3 across = Cross(circle.line, side);
    const Float sideways = Dot(across, away);
    const Float slope = circle.radius * sideways / Max(gap, least_slope);
    const Float turn =
        depth * slope / (slope * slope + least_slope * least_slope + depth * circle.radius);
    const Float longest = kLongestStep * Abs(sideways) / Max(circle.radius, trunk.radius);
    side = Select(inside, DirectionOr(side + across * Clamp(turn, -longest, longest), side), side);
  }
  return side;
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

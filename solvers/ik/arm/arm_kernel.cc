// The analytic two-bone solve of an arm, with the elbow's swivel chosen by a model of a person.
#include "solvers/ik/arm/arm_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/arm/arm_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/arm/collar-inl.h"
#include "solvers/ik/arm/swivel-inl.h"
#include "solvers/ik/limb/elbow-inl.h"
#include "solvers/ik/links-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// An arm keeps nothing of the animation's style for a target that is this part of its length from
// the animated hand.
constexpr float kStyleRange = 0.6F;

// The arm as the animation has it.
struct AnimatedArm {
  ArmJoints joints;
  Quat upper;  // The frames of the upper arm and the hand.
  Quat hand;
  Float length;
  Float style;  // See ArmPlan.
};

SINEW_OUTLINE AnimatedArm ReadAnimated(Links links, const Vec3& target) {
  const Quat hand = Place(links).frame;
  const Links arm = links.last(3);
  const Float length = Max(Length(arm[0].offset) + Length(arm[1].offset), 1e-15F);
  const Float away = Min(Length(target - arm[2].position) / (length * kStyleRange), 1.0F);
  return {{arm[0].position, arm[1].position, arm[2].position},
          arm[1].outer,
          hand,
          length,
          1.0F - away * away * (3.0F - 2.0F * away)};
}

SINEW_OUTLINE Quat ArcBetween(const Vec3& from, const Vec3& to) { return ShortestArc(from, to); }

SINEW_OUTLINE void TurnCollar(const ArmShape& shape, const AnimatedArm& animated,
                              const Vec3& target, Links links) {
  const Vec3 now = DirectionOr(animated.joints.shoulder, Splat(shape.collar_at_rest));
  const Vec3 wanted =
      AimCollar(shape, now, animated.joints, target, animated.length, animated.style);
  SetTurn(links[0], ArcBetween(now, wanted) * links[0].now.turn, !NoLanes());
  PlaceAt(links[1], After(links[0]));
}

// The arm with its elbow bent to span a distance, in the upper arm's frame.
struct BentArm {
  Quat forearm;  // Its turn.
  Vec3 hinge;
  Vec3 line;  // From the shoulder to the wrist.
  Float span;
};

// Near the animated hand the elbow bends in the plane that it came in, and far from it about its
// own hinge. So does an elbow that comes in nearly straight and must bend more, since its plane is
// noise.
SINEW_OUTLINE BentArm BendElbow(const ArmShape& shape, const Link& upper, const Link& lower,
                                const Float& distance, const Float& style) {
  constexpr float kCosineOfClearBend = 0.866F;
  const Elbow elbow = {lower.now.turn, upper.offset, Rotate(lower.now.turn, lower.offset)};
  const Float upper_length = Length(elbow.upper);
  const Float lower_length = Length(elbow.lower);
  const HalfAngle sides =
      BendToSpan({upper_length, lower_length, SoftenedSpan(elbow, distance, shape.limb.softness)});
  // A bone of length 0 leaves nothing to bend.
  const Vec3 half = DirectionOr({sides.cosine, sides.sine, 0.0F}, {1.0F, 0.0F, 0.0F});
  const Float cosine = half.x * half.x - half.y * half.y;

  const Vec3 along = DirectionOr(elbow.upper, Splat(shape.outward));
  const Vec3 came = DirectionOr(elbow.lower, along);
  const Float came_cosine = Dot(along, came);
  const Float straightness =
      Max((came_cosine - kCosineOfClearBend) * (1 / (1 - kCosineOfClearBend)), 0.0F);
  const Float closing = Clamp((came_cosine - cosine) * 8.0F, 0.0F, 1.0F);
  const Float own_say = Max(1.0F - style, closing * straightness) + 1e-4F;
  const Vec3 hinge =
      DirectionAcross(along, Cross(along, came) * style + Splat(shape.hinge) * own_say);

  const Vec3 inward = Cross(hinge, along);
  const Vec3 wrist =
      elbow.upper + (along * cosine + inward * (2.0F * half.x * half.y)) * lower_length;
  return {Quat{hinge * half.y, half.x} * ArcBetween(came, along) * elbow.rotation, hinge,
          DirectionOr(wrist, inward), Length(wrist)};
}

// It is no wider than the animation allows, near the animated hand.
SINEW_OUTLINE TrunkCapsule TrunkOf(const ArmShape& shape, const AnimatedArm& animated,
                                   const Pose& pose) {
  const Vec3 bottom = PointInto(pose, shape.trunk.spine, Splat(shape.trunk.bottom));
  TrunkCapsule trunk = {bottom - Translation(pose, shape.links.links.front().joint.bone),
                        Splat(shape.trunk.top) - bottom, shape.trunk.radius};
  const Float gap = Length(FromAxis(trunk, animated.joints.elbow));
  trunk.radius = Lerp(trunk.radius, Min(trunk.radius, gap), animated.style);
  return trunk;
}

// The elbow's side for the target's place and rotation.
SINEW_OUTLINE Vec3 ChooseSide(const ArmShape& shape, const TargetRows& target, const Pose& pose,
                              const AnimatedArm& animated, const BentArm& bent,
                              const ElbowCircle& circle, const Vec3& shoulder) {
  const ArmJoints& came = animated.joints;
  const Vec3& line = circle.line;
  const Vec3 came_line = DirectionOr(came.wrist - came.shoulder, line);
  const Vec3 came_side =
      DirectionAcross(came_line, Cross(came_line, Rotate(animated.upper, bent.hinge)));
  const Vec3 natural =
      NaturalSide(shape, line, PlaceOfHand(shape, line * bent.span, animated.length));
  const Vec3 side =
      DirectionAcross(line, natural * (1.0F - animated.style) +
                                CarryAlong(came_side, came_line, line) * animated.style);

  const Mask turns = Load(target.is.has_rotation, pose.slice);
  if (!Any(turns)) return side;
  const Quat hand = RotationInto(pose, shape.links.above, Load(target.rotation, pose.slice));
  const Vec3 to_wrist = DirectionOr(
      {bent.span - Dot(circle.centre - shoulder, line), -circle.radius, 0.0F}, {1.0F, 0.0F, 0.0F});
  const SineCosine forearm = {.sine = to_wrist.y, .cosine = to_wrist.x};
  const Float wanted = SwivelForHand(shape, line, natural, forearm, hand);
  // The animated elbow has answered the animated hand already.
  const Float shown =
      SwivelForHand(shape, came_line, CarryAlong(natural, line, came_line), forearm, animated.hand);
  const Float swivel = (wanted - shown * animated.style) * shape.limb.rotation_weight;
  return Select(turns, Swivelled(shape, line, side, swivel), side);
}

// `witness` is as for Settled.
SINEW_OUTLINE void StoreLink(const Link& link, const Pose& pose, const Mask& lanes,
                             const Float& witness) {
  const Quat incoming = Rotation(pose, link.joint->bone);
  SetRotation(pose, link.joint->bone,
              Select(lanes, Settled(ToLocal(link, link.now.turn), incoming, witness), incoming));
}

SINEW_OUTLINE void PoseArmSlice(const ArmShape& shape, const LimbGoal& goal, const Pose& pose,
                                const Mask& lanes, ArmPlan& plan) {
  const Links links = LoadLinks(shape.links, pose);
  Link& upper = links.last(3)[0];
  Link& lower = links.last(3)[1];
  const Vec3 target = PointInLinks(shape.links, pose, Load(goal.target.position, pose.slice));
  const AnimatedArm animated = ReadAnimated(links, target);
  Store(animated.style, plan.style, pose.slice);
  if (shape.collar_moves) TurnCollar(shape, animated, target, links);

  const Vec3& shoulder = upper.position;
  const Float distance = Length(target - shoulder);
  if (shape.collar_moves) StoreLink(links[0], pose, lanes, distance);
  const BentArm bent = BendElbow(shape, upper, lower, distance, animated.style);
  const Vec3 bent_side = Cross(bent.line, bent.hinge);
  const Vec3 line = DirectionOr(target - shoulder, Splat(shape.forward));
  const ElbowCircle circle = {line, shoulder + line * Dot(upper.offset, bent.line),
                              Dot(upper.offset, bent_side)};

  Vec3 side = ChooseSide(shape, goal.target, pose, animated, bent, circle, shoulder);
  if (shape.trunk.radius > 0) side = OutOfTrunk(TrunkOf(shape, animated, pose), circle, side);
  if (goal.pole != nullptr && goal.pole->is.filled.any()) {
    const Vec3 pole = PointInLinks(shape.links, pose, Load(goal.pole->position, pose.slice));
    side = Select(Load(goal.pole->is.filled, pose.slice), RollToPole(line, side, pole - shoulder),
                  side);
  }

  if (!shape.free) {
    const Vec3 origin = Translation(pose, links.front().joint->bone);
    Store(PointOutOf(pose, shape.links.above, origin + shoulder + side * animated.length),
          plan.pole, pose.slice);
    return;
  }
  upper.now.turn = Inverse(upper.outer) * LongRotationBetween({bent.line, bent_side}, {line, side});
  lower.now.turn = bent.forearm;
  StoreLink(upper, pose, lanes, distance);
  StoreLink(lower, pose, lanes, distance);
}

void PoseArmLanes(const ArmShape& shape, const LimbGoal& goal, const PoseView& view,
                  ArmPlan& plan) {
  for (const Slice slice : kSlices) {
    const Mask lanes = Load(goal.weight, slice) > 0.0F;
    if (Any(lanes)) PoseArmSlice(shape, goal, {view, slice}, lanes, plan);
  }
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(PoseArm, 4);

}  // namespace sinew
#endif

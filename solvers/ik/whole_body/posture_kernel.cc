#include "solvers/ik/whole_body/posture_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/whole_body/posture_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// A limb keeps nothing of its incoming plane once its tip has gone this part of its length, or
// turned by this many radians.
constexpr float kForgetsAfter = 0.5F;
// A head nods and tilts about a point this far under it, as a part of FollowShape::size.
constexpr float kNeckDepth = 0.35F;
// The say of each hand in which way the body faces, beside the head's 1.
constexpr float kHandSay = 0.35F;
constexpr float kNoMove = 2e-5F;

SINEW_OUTLINE Vec3 PlaceOf(const Pose& pose, BoneSpan path) { return EndPosition(pose, path); }
SINEW_OUTLINE Quat FrameOf(const Pose& pose, BoneSpan path) { return EndRotation(pose, path); }
SINEW_OUTLINE Vec3 UnitOr(const Vec3& v, const Vec3& fallback) { return NormalizedOr(v, fallback); }

SINEW_OUTLINE Vec3 DefaultSide(const DefaultPole& rule, const Vec3& line) {
  return Rotate(ShortestArc(Splat(rule.line), line), Splat(rule.side));
}

// How far round the limb's line its joint came in, from its default side. The limb solver counts
// the same limbs as straight.
SINEW_OUTLINE Float IncomingSwivel(const LimbShape& limb, const DefaultPole& rule, const Pose& pose,
                                   const Vec3& upper, const Vec3& lower) {
  const Vec3 normal = Cross(upper, lower);
  const Mask straight = Length(normal) <= Length(upper) * Length(lower) * limb.straight_sine;
  const Vec3 usual =
      AxisOutOf(pose, limb.upper, Rotate(Rotation(pose, limb.mid.bone), Splat(limb.straight_axis)));
  const Vec3 line = UnitOr(upper + lower, Splat(rule.line));
  const Vec3 side = Cross(line, Select(straight, usual, normal));
  const Vec3 default_side = DefaultSide(rule, line);
  return Atan2(Dot(side, Cross(line, default_side)), Dot(side, default_side));
}

void PlacePoleLanes(const LimbShape& limb, const DefaultPole& rule, const TargetRows& goal,
                    const PoseView& view, TargetRows& pole) {
  pole.is = {.filled = goal.is.filled};
  for (const Slice slice : kSlices) {
    if (!Any(Load(goal.is.filled, slice))) continue;
    const Pose pose = {view, slice};
    const Vec3 root = Translation(pose, limb.root.bone);
    const Vec3 mid = PlaceOf(pose, rule.to_mid);
    const Vec3 tip = PlaceOf(pose, rule.to_tip);
    const Vec3 place = PointInto(pose, limb.above, Load(goal.position, slice));
    const Float length = Length(mid - root) + Length(tip - mid);
    const Vec3 line = UnitOr(place - root, Splat(rule.line));
    const Vec3 side = DefaultSide(rule, line);
    const Vec3 across = Cross(line, side);

    // A sine, and not an angle, so that no rotation of the tip can make the joint jump.
    const Mask turns = Load(goal.is.has_rotation, slice);
    const Quat rotation = RotationInto(pose, limb.above, Load(goal.rotation, slice));
    const Vec3 knee_axis = Rotate(rotation, Splat(rule.knee_axis));
    const Float wanted = Select(turns, Dot(knee_axis, side), 0.0F) * limb.rotation_weight;
    const Vec3 half_turn = (rotation * Inverse(FrameOf(pose, rule.to_tip))).v;
    const Float change = Length(place - tip) / length +
                         Select(turns, Length(half_turn) * (2 * limb.rotation_weight), 0.0F);

    const SineCosine swivel = SinCos(Lerp(IncomingSwivel(limb, rule, pose, mid - root, tip - mid),
                                          wanted, Min(change * (1 / kForgetsAfter), 1.0F)));
    const Vec3 point = root + (side * swivel.cosine + across * swivel.sine) * length;
    Store(PointOutOf(pose, limb.above, point), pole.position, slice);
  }
}

// The level way from the head to a hand, no longer than 1.
SINEW_OUTLINE Vec3 Outreach(const FollowShape& shape, const Vec3& head, const Vec3& hand) {
  const Vec3 way = Reject(hand - head, Splat(shape.up));
  return way * (1.0F / Max(Length(way), shape.size));
}

// How far a level `direction` is about the up axis from forward.
SINEW_OUTLINE Float Heading(const FollowShape& shape, const Vec3& direction) {
  const Vec3 forward = Splat(shape.forward);
  return Atan2(Dot(direction, Cross(Splat(shape.up), forward)), Dot(direction, forward));
}

// The body faces as the head does, and somewhat toward the hands. `nod` is the head's whole turn.
SINEW_OUTLINE Float BodyYaw(const FollowShape& shape, const FollowTick& tick, const Pose& pose,
                            const Vec3& head, const Quat& nod) {
  const Vec3 up = Splat(shape.up);
  const Vec3 forward = Splat(shape.forward);
  const Vec3 target = Load(tick.head.position, pose.slice);
  const Float about = Dot(nod.v, up);
  Vec3 came = forward;
  Vec3 faces = Rotate(AboutAxis(up, 2.0F * Atan2(about, nod.w)), forward);
  for (size_t i = 0; i < tick.hands.size(); ++i) {
    const TargetRows& hand = *tick.hands[i];
    const Mask filled = Load(hand.is.filled, pose.slice);
    came = Select(filled, came + Outreach(shape, head, PlaceOf(pose, shape.to_hands[i])) * kHandSay,
                  came);
    faces = Select(
        filled, faces + Outreach(shape, target, Load(hand.position, pose.slice)) * kHandSay, faces);
  }
  return WrapAngle(Heading(shape, faces) - Heading(shape, came));
}

void FollowHeadLanes(const FollowShape& shape, const FollowTick& tick) {
  const BoneIndex pelvis = shape.to_pelvis.back();
  const BoneSpan above = BoneSpan(shape.to_pelvis).first(shape.to_pelvis.size() - 1);
  for (const Slice slice : kSlices) {
    const Mask lanes = Load(tick.lanes & tick.head.is.filled, slice);
    if (!Any(lanes)) continue;
    const Pose pose = {tick.pose, slice};
    const Vec3 up = Splat(shape.up);
    const Vec3 head = PlaceOf(pose, shape.to_head);
    const Quat nod = Select(Load(tick.head.is.has_rotation, slice),
                            Load(tick.head.rotation, slice) * Inverse(FrameOf(pose, shape.to_head)),
                            NoRotation());
    const Float yaw = BodyYaw(shape, tick, pose, head, nod) * shape.turns;

    const Vec3 hips = PlaceOf(pose, shape.to_pelvis);
    const Vec3 neck = Load(tick.head.position, slice) - Rotate(nod, up) * (kNeckDepth * shape.size);
    const Vec3 way =
        Reject(neck - hips - Rotate(AboutAxis(up, yaw), head - hips), up) * shape.moves;

    const Quat rotation = Rotation(pose, pelvis);
    const Quat turned = AboutAxis(AxisInto(pose, above, up), yaw) * rotation;
    SetRotation(pose, pelvis, Select(lanes & (Abs(yaw) > kNoMove), Normalized(turned), rotation));
    if (shape.moves == 0) continue;
    const Vec3 translation = Load(tick.translation, slice);
    Store(Select(lanes & (Length(way) > kNoMove * shape.size),
                 translation + VectorInto(pose, above, way), translation),
          tick.translation, slice);
  }
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(PlacePole, 5);
SINEW_EXPORT_KERNEL(FollowHead, 2);

}  // namespace sinew
#endif

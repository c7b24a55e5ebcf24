#include "solvers/ik/limb/limb_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/limb/limb_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/limb/elbow-inl.h"
#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// Between these sines of its angle from the line to the target, a pole goes from no say to all.
constexpr float kPoleFadeStart = 0.01F;
constexpr float kPoleFadeEnd = 0.1F;

// The side of `line` that a limb bent about `axis` has its joint on. Both are unit vectors, and
// nearly always perpendicular, which saves waiting for a square root.
SINEW_INLINE Vec3 SideOf(const Vec3& line, const Vec3& axis) {
  const Vec3 side = Cross(line, axis);
  const Mask skew = Abs(Dot(side, side) - 1.0F) > 2e-6F;
  if (Any(skew)) [[unlikely]]
    return Select(skew, UnitCross(line, axis), side);
  return side;
}

// A direction perpendicular to the unit vector `from`, carried along the shortest arc to `to`.
// That rotation is a mirror in the plane between them. Opposites have no such plane, and turn about
// the direction itself.
SINEW_INLINE Vec3 CarryAlong(const Vec3& direction, const Vec3& from, const Vec3& to) {
  const Vec3 between = from + to;
  const Float square = Dot(between, between);
  return direction -
         between * Select(square > 1e-6F, 2.0F * Dot(direction, between) / square, 0.0F);
}

// Turns `side`, which is perpendicular to the unit vector `aim`, about it to face `pole`.
SINEW_OUTLINE Vec3 RollToPole(const Vec3& aim, const Vec3& side, const Vec3& pole) {
  const Vec3 across = Cross(aim, side);
  const Float x = Dot(pole, side);
  const Float y = Dot(pole, across);
  const Float off_line = Sqrt(x * x + y * y);
  const Float say =
      Clamp((off_line / Length(pole) - kPoleFadeStart) * (1 / (kPoleFadeEnd - kPoleFadeStart)),
            0.0F, 1.0F);
  // The last term takes a joint that must go to the opposite side round the line, not through it.
  const Float rest = 1.0F - say;
  const Float along_side = rest * off_line + say * x;
  const Float along_across = say * (y + rest * (off_line - x));
  const Float square = along_side * along_side + along_across * along_across;
  return Select((say > 0.0F) & (square > kTinySquare),
                (side * along_side + across * along_across) * (1.0F / Sqrt(square)), side);
}

// A whole solution for a limb whose root is a hinge.
struct HingedReach {
  Bend bend;
  Constrained root;
  Float miss;
  Vec3 joint;  // The middle one, from the root.
};

// The target is measured from the root, in its parent's space.
SINEW_OUTLINE HingedReach TurnHingedRoot(const LimbShape& shape, const Pose& pose, const Bend& bend,
                                         const Vec3& target) {
  const Joint& hinge = shape.root;
  const BoneSpan helpers = BoneSpan(shape.upper).subspan(1);
  const Vec3 scale = Scale(pose, hinge.bone);
  const Vec3 tip = scale * VectorOutOf(pose, helpers, bend.elbow.upper + bend.elbow.lower);
  const Float wanted =
      NearRange(hinge, AngleAbout(Splat(hinge.axis), tip, Unrotate(Splat(hinge.rest), target)));
  const Float angle = LimitAngle(hinge, wanted);
  const Quat root = Normalized(HingeRotation(hinge, angle));
  const Float miss = Length(Rotate(root, tip) - target);
  return {bend,
          {root, Abs(angle - wanted) > 1e-4F},
          miss,
          Rotate(root, scale * VectorOutOf(pose, helpers, bend.elbow.upper))};
}

// A hinged root cannot roll. So if the middle joint is a hinge too, it bends whichever way comes
// nearer; between equals, toward the pole. A `pole` of zero has no say.
SINEW_OUTLINE HingedReach ReachOnHinge(const LimbShape& shape, const Pose& pose, const Elbow& elbow,
                                       const Float& span, const Bend& bend, const Vec3& target,
                                       const Vec3& pole) {
  HingedReach reach = TurnHingedRoot(shape, pose, bend, target);
  if (!shape.mid.hinged) return reach;
  const HingedReach other =
      TurnHingedRoot(shape, pose, BendHinge(shape, elbow, span, true), target);
  const Float tie = 1e-4F * Length(reach.joint);
  const Mask take =
      (other.miss < reach.miss - tie) |
      ((other.miss < reach.miss + tie) & (Dot(other.joint - reach.joint, pole) > 0.0F));
  reach.bend.elbow.rotation = Select(take, other.bend.elbow.rotation, reach.bend.elbow.rotation);
  reach.bend.clamped = Select(take, other.bend.clamped, reach.bend.clamped);
  reach.root = {Select(take, other.root.rotation, reach.root.rotation),
                Select(take, other.root.clamped, reach.root.clamped)};
  return reach;
}

// Gives each twist bone its share of `roll`, which is about the line from the middle joint to the
// tip. The tip does not move.
SINEW_INLINE void ShareRoll(const Pose& pose, const LimbShape& shape, const Vec3& line,
                            const Float& roll, const Mask& lanes) {
  for (const TwistBone& twist : shape.twist_bones) {
    const BoneIndex bone = twist.from_mid.back();
    Vec3 axis = AxisInto(pose, BoneSpan(twist.from_mid).first(twist.from_mid.size() - 1), line);
    if (!twist.to_tip.empty()) {
      const Vec3 to_tip =
          NormalizedOr(VectorOutOf(pose, {&bone, 1}, EndPosition(pose, twist.to_tip)), axis);
      axis = to_tip * FlipSign(1.0F, Dot(to_tip, axis));
    }
    const Quat rotation = Rotation(pose, bone);
    const Quat rolled = Normalized(AboutAxis(axis, roll * twist.own_share) * rotation);
    SetRotation(pose, bone, Select(lanes, rolled, rotation));
  }
}

// Turns the tip toward `wanted`, which is in the middle joint's space. Returns where a limit held
// it.
SINEW_OUTLINE Mask TurnTip(const Pose& pose, const LimbShape& shape, const Quat& wanted,
                           const Float& weight) {
  const BoneSpan helpers = BoneSpan(shape.lower).first(shape.lower.size() - 1);
  const Quat incoming = Rotation(pose, shape.tip.bone);
  const Constrained legal =
      Constrain(shape.tip, NearestSign(Normalized(RotationInto(pose, helpers, wanted)), incoming));
  Quat rotation = BlendJoint(shape.tip, incoming, legal.rotation, weight);

  if (!shape.twist_bones.empty()) {
    const Mask turns = weight > 0.0F;
    const Quat turned = RotationOutOf(pose, helpers, rotation);
    const Vec3 line = NormalizedOr(EndPosition(pose, shape.lower), {1.0F, 0.0F, 0.0F});
    ShareRoll(pose, shape, line, TwistAngle(turned * Inverse(EndRotation(pose, shape.lower)), line),
              turns);
    rotation = Select(turns, Normalized(RotationInto(pose, helpers, turned)), incoming);
  }
  SetRotation(pose, shape.tip.bone, rotation);
  return legal.clamped & (weight > 0.0F);
}

// From the space of the middle joint's parent to the root's, before its rotation. In a plain
// limb those are the same space.
template <bool kPlain>
struct UpperBone {
  SINEW_INLINE Vec3 VectorOut(const Vec3& vector) const {
    if constexpr (kPlain) return vector;
    return Scaled(pose, root, VectorOutOf(pose, helpers, vector));
  }
  SINEW_INLINE Vec3 AxisOut(const Vec3& axis) const {
    if constexpr (kPlain) return axis;
    return Mirrored(pose, root, AxisOutOf(pose, helpers, axis));
  }
  // A length goes in by the mean scale.
  SINEW_INLINE Float LengthIn(const Float& length) const {
    if constexpr (kPlain) return length;
    const Vec3 scale = ScaleOutOf(pose, helpers, Scale(pose, root));
    return length * (3.0F / (Abs(scale.x) + Abs(scale.y) + Abs(scale.z)));
  }
  // From the root to a point.
  SINEW_INLINE Vec3 FromRoot(const Vec3& point) const {
    if constexpr (kPlain) return point;
    return helpers.empty() ? point : point - PointInto(pose, helpers, {0.0F, 0.0F, 0.0F});
  }

  const Pose& pose;
  BoneIndex root;
  BoneSpan helpers;
};

// From the root to the tip. A limb that is folded flat has the line that it would open along.
template <bool kPlain>
SINEW_INLINE Vec3 LineOf(const Bend& bend, const UpperBone<kPlain>& upper) {
  const Vec3 tip = upper.VectorOut(bend.elbow.upper + bend.elbow.lower);
  const Float square = Dot(tip, tip);
  const Vec3 line = tip * (1.0F / Sqrt(square));
  const Mask folded = square < kTinySquare;
  if (!Any(folded)) [[likely]]
    return line;
  const Vec3 opening = upper.VectorOut(Cross(bend.axis, bend.elbow.upper));
  return Select(folded, NormalizedOr(opening, {1.0F, 0.0F, 0.0F}), line);
}

// The target and the pole, measured from the root in its parent's space. A pole of zero has no say.
struct Aims {
  Vec3 target;
  Vec3 pole;
};

SINEW_INLINE Aims AimsFromRoot(const LimbShape& shape, const LimbGoal& goal, const Pose& pose,
                               bool has_pole) {
  const Vec3 zero = {0.0F, 0.0F, 0.0F};
  Vec3 target = Load(goal.target.position, pose.slice);
  if (!has_pole) {
    return {PointInto(pose, shape.above, target) - Translation(pose, shape.root.bone), zero};
  }
  Vec3 pole = Load(goal.pole->position, pose.slice);
  PointsInto(pose, shape.above, target, pole);
  const Vec3 root = Translation(pose, shape.root.bone);
  return {target - root, Select(Load(goal.pole->is.filled, pose.slice), pole - root, zero)};
}

// Where the bent limb goes: its line, and the side that its joint is on. A pole that is well off
// the line settles both, in the lanes that are `clear`.
struct Facing {
  Basis basis;
  Mask clear;
};

SINEW_INLINE Facing FacePole(const Aims& aims) {
  const Float square = Dot(aims.target, aims.target);
  const Vec3 aim = aims.target * (1.0F / Sqrt(square));
  const Vec3 normal = Cross(aims.pole, aim);
  const Float off_line = Dot(normal, normal);
  const Float least = Dot(aims.pole, aims.pole) * (kPoleFadeEnd * kPoleFadeEnd) + kTinySquare;
  return {{aim, Cross(aim, normal) * (1.0F / Sqrt(off_line))},
          (square >= kTinySquare) & (off_line > least)};
}

// Swings the line that the limb `came` along onto the target, and takes the bend `axis` along.
SINEW_INLINE Basis SwingPlane(const Quat& root, const Vec3& came, const Vec3& axis,
                              const Vec3& target) {
  const Vec3 incoming_line = Rotate(root, came);
  const Vec3 aim = NormalizedOr(target, incoming_line);
  return {aim, SideOf(aim, CarryAlong(Rotate(root, axis), incoming_line, aim))};
}

// The rotations of the root and the middle joint, at full weight.
struct Solution {
  Quat root;
  Quat mid;
  Mask clamped;
};

template <bool kPlain>
SINEW_INLINE Solution Reach(const LimbShape& shape, const LimbGoal& goal, const Pose& pose,
                            const Mask& lanes) {
  const UpperBone<kPlain> upper = {pose, shape.root.bone, BoneSpan(shape.upper).subspan(1)};
  const bool has_pole = goal.pole != nullptr && goal.pole->is.filled.any();
  const Aims aims = AimsFromRoot(shape, goal, pose, has_pole);
  const Float distance = upper.LengthIn(Length(aims.target));

  // Bend the middle joint until the tip is as far from the root as the target is.
  const Vec3 lower = Scaled(pose, shape.mid.bone, EndPosition(pose, shape.lower));
  const Quat mid = Rotation(pose, shape.mid.bone);
  const Elbow elbow = {mid, upper.FromRoot(Translation(pose, shape.mid.bone)), Rotate(mid, lower)};
  const Float span = SoftenedSpan(elbow, distance, shape.softness);
  const Bend bend = kPlain ? BendFreely(shape, elbow, span) : BendJoint(shape, elbow, span);
  if (!kPlain && shape.root.hinged) {
    const HingedReach reach = ReachOnHinge(shape, pose, elbow, span, bend, aims.target, aims.pole);
    return {Settled(reach.root.rotation, Rotation(pose, shape.root.bone), distance),
            reach.bend.elbow.rotation, reach.root.clamped | reach.bend.clamped};
  }

  // The bent limb's line and the side that its joint is on, before the root's rotation.
  const Vec3 axis = upper.AxisOut(bend.axis);
  const Vec3 line = LineOf(bend, upper);
  const Basis bent = {line, SideOf(line, axis)};

  // Turn the root to put that line on the target, and that side toward the pole.
  const Quat root = Rotation(pose, shape.root.bone);
  Facing facing = has_pole ? FacePole(aims) : Facing{bent, NoLanes()};
  if (Any(lanes & !facing.clear)) {
    const Vec3 came = NormalizedOr(upper.VectorOut(elbow.upper + elbow.lower), line);
    Basis swung = SwingPlane(root, came, axis, aims.target);
    if (has_pole) swung.second = RollToPole(swung.first, swung.second, aims.pole);
    facing.basis = {swung.first, Select(facing.clear, facing.basis.second, swung.second)};
  }
  const Quat solved_root = Settled(LongRotationBetween(bent, facing.basis), root, distance);
  if constexpr (kPlain) return {solved_root, bend.elbow.rotation, NoLanes()};
  const Constrained legal = Constrain(shape.root, solved_root);
  return {legal.rotation, bend.elbow.rotation, bend.clamped | legal.clamped};
}

// Gives the tip the target's rotation, as it will be under the solved joints.
SINEW_OUTLINE Mask MatchRotation(const LimbShape& shape, const TargetRows& target, const Pose& pose,
                                 Quat root, Quat mid, const Float& weight) {
  Quat wanted = RotationInto(pose, shape.above, Load(target.rotation, pose.slice));
  wanted = Mirrored(pose, shape.root.bone, Inverse(root) * wanted);
  wanted = RotationInto(pose, BoneSpan(shape.upper).subspan(1), wanted);
  wanted = Mirrored(pose, shape.mid.bone, Inverse(mid) * wanted);
  const Mask has_rotation = Load(target.is.has_rotation, pose.slice);
  return TurnTip(pose, shape, wanted, Select(has_rotation, weight * shape.rotation_weight, 0.0F));
}

template <bool kPlain>
SINEW_INLINE void BlendIn(const Pose& pose, const Joint& joint, const Quat& to,
                          const Float& weight) {
  const Quat from = Rotation(pose, joint.bone);
  SetRotation(pose, joint.bone,
              kPlain ? Blend(from, to, weight) : BlendJoint(joint, from, to, weight));
}

// Most limbs are plain: two free joints, with no helper bone and no scale between them. For those,
// `kPlain` leaves out steps that would change no bits, so that the rest can stay in registers.
template <bool kPlain>
SINEW_OUTLINE Mask SolveSlice(const LimbShape& shape, const LimbGoal& goal, const Pose& pose,
                              const Float& weight) {
  const Mask lanes = weight > 0.0F;
  const Solution solved = Reach<kPlain>(shape, goal, pose, lanes);
  Mask clamped = solved.clamped;
  if (goal.target.is.has_rotation.any() && shape.rotation_weight > 0) {
    clamped = clamped | MatchRotation(shape, goal.target, pose, solved.root, solved.mid, weight);
  }
  BlendIn<kPlain>(pose, shape.mid, solved.mid, weight);
  BlendIn<kPlain>(pose, shape.root, solved.root, weight);
  return clamped & lanes;
}

LaneMask SolveLimbLanes(const LimbShape& shape, const LimbGoal& goal, const PoseView& view) {
  const bool plain = shape.upper.size() == 1 && !view.MayBeScaled(shape.root.bone) &&
                     shape.root.free() && shape.mid.free();
  const auto solve = plain ? SolveSlice<true> : SolveSlice<false>;
  LaneMask clamped;
  for (const Slice slice : kSlices) {
    const Float weight = Select(Load(goal.target.is.filled, slice), Load(goal.weight, slice), 0.0F);
    if (Any(weight > 0.0F)) clamped |= ToLanes(solve(shape, goal, {view, slice}, weight), slice);
  }
  return clamped;
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(SolveLimb, 3);

}  // namespace sinew
#endif

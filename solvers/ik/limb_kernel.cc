#include "solvers/ik/limb_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/ik/limb_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/skeleton/joint-inl.h"
#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// Between these sines of its angle from the line to the target, a pole goes from no say to all.
constexpr float kPoleFadeStart = 0.01F;
constexpr float kPoleFadeEnd = 0.1F;

// The two bones, in the space of the middle joint's parent.
struct Elbow {
  Quat rotation;  // The middle joint's.
  Vec3 upper;     // From the root to the middle joint.
  Vec3 lower;     // From there to the tip.
};

// The same after bending, with the axis that it is now bent anticlockwise about.
struct Bend {
  Elbow elbow;
  Vec3 axis;
  Mask clamped;
};

// The bones, and the distance that they should span, as seen along a bend axis.
struct Triangle {
  Float upper;
  Float lower;
  Float span;
};

// The cosine and sine of half an angle, times some positive number.
struct HalfAngle {
  Float cosine;
  Float sine;
};

// How far the limb should span for a target `distance` away.
SINEW_INLINE Float SoftenedSpan(const Elbow& elbow, const Float& distance, float softness) {
  if (softness == 0) return distance;
  // The slack falls as a square, so the joint's angle falls at a steady rate. It is straight once
  // the target is as far beyond the reach as the soft zone is long.
  const Float reach = Length(elbow.upper) + Length(elbow.lower);
  const Float zone = reach * softness;
  const Float left = Max(reach + zone - distance, 0.0F);
  const Float soft = reach - left * left / (4.0F * zone);
  const Float span_as_it_came = Min(Length(elbow.upper + elbow.lower), distance);
  return Select(distance > reach - zone, Max(span_as_it_came, soft), distance);
}

// The law of cosines in half angles, which stays exact at full reach and fully folded.
SINEW_INLINE HalfAngle BendToSpan(const Triangle& sides) {
  const Float& across = sides.span;
  const Float longest = sides.upper + sides.lower;
  const Float shortest = Abs(sides.upper - sides.lower);
  // A slack of a few float steps is rounding, which the square root would turn into a visible bend.
  const Float slack = Select(across > longest * (1 - 5e-7F), 0.0F, longest - across);
  return {Sqrt(Max((across - shortest) * (across + shortest), 0.0F)),
          Sqrt(slack * (longest + across))};
}

SINEW_INLINE Triangle SeenAlong(const Vec3& axis, const Elbow& elbow, const Float& span) {
  const Float depth = Dot(axis, elbow.upper + elbow.lower);
  return {Length(Cross(axis, elbow.upper)), Length(Cross(axis, elbow.lower)),
          Sqrt(Max(span * span - depth * depth, 0.0F))};
}

// A free joint bends in the plane that it came in.
SINEW_INLINE Bend BendFreely(const LimbShape& shape, const Elbow& elbow, const Float& span) {
  const Vec3 normal = Cross(elbow.upper, elbow.lower);
  Triangle sides = {Length(elbow.upper), Length(elbow.lower), span};
  Float cosine = Dot(elbow.upper, elbow.lower);  // Both are times the product of the sides.
  Float sine = Length(normal);
  Vec3 axis = normal * (1.0F / sine);

  const Mask straight = sine <= sides.upper * sides.lower * shape.straight_sine;
  if (Any(straight)) [[unlikely]] {
    const Vec3 usual = Rotate(elbow.rotation, Splat(shape.straight_axis));
    const Triangle seen = SeenAlong(usual, elbow, span);
    axis = Select(straight, usual, axis);
    sides = {Select(straight, seen.upper, sides.upper), Select(straight, seen.lower, sides.lower),
             Select(straight, seen.span, sides.span)};
    cosine = Select(straight, cosine - Dot(usual, elbow.upper) * Dot(usual, elbow.lower), cosine);
    sine = Select(straight, Dot(usual, normal), sine);
  }

  // Of the two half-angle identities, take the one that does not cancel.
  const Float product = sides.upper * sides.lower;
  const Mask open = cosine >= 0.0F;
  const HalfAngle now = {Select(open, product + cosine, sine),
                         Select(open, sine, product - cosine)};
  const HalfAngle wanted = BendToSpan(sides);
  const HalfAngle turn = {wanted.cosine * now.cosine + wanted.sine * now.sine,
                          wanted.sine * now.cosine - wanted.cosine * now.sine};
  // A bone of length 0 leaves nothing to bend.
  const Float square = turn.cosine * turn.cosine + turn.sine * turn.sine;
  const Float unit = 1.0F / Sqrt(square);
  const Quat bend =
      Select(square < 1e-36F, NoRotation(), Quat{axis * (turn.sine * unit), turn.cosine * unit});
  return {{bend * elbow.rotation, elbow.upper, Rotate(bend, elbow.lower)}, axis, NoLanes()};
}

// A hinge can span a distance bent either way. Unless told to take the `other`, it takes the way
// that its limit allows, and otherwise the way that it came.
SINEW_OUTLINE Bend BendHinge(const LimbShape& shape, const Elbow& elbow, const Float& span,
                             bool other) {
  const Joint& hinge = shape.mid;
  const Vec3 lower_in_joint = Unrotate(elbow.rotation, elbow.lower);
  const Elbow rest = {Splat(hinge.rest), elbow.upper, Rotate(Splat(hinge.rest), lower_in_joint)};
  const Vec3 axis = Rotate(rest.rotation, Splat(hinge.axis));
  const Triangle sides = SeenAlong(axis, rest, span);
  const Float rest_bend =
      Atan2(Dot(axis, Cross(rest.upper, rest.lower)), Dot(Reject(rest.upper, axis), rest.lower));
  const HalfAngle half = BendToSpan(sides);
  const Float bend = 2.0F * Atan2(half.sine, half.cosine);

  const Float came = Dot(axis, Cross(elbow.upper, elbow.lower));
  Float way = Select(Abs(came) > sides.upper * sides.lower * shape.straight_sine, came,
                     Dot(Splat(shape.straight_axis), Splat(hinge.axis)));
  if (hinge.limited) {
    // A knee that may pass straight by a few degrees still has only one way to bend.
    const Float usual_bend = WrapAngle(rest_bend + hinge.centre);
    way = Select(Abs(usual_bend) > hinge.half_range / 2, usual_bend, way);
    const Float this_way = NearRange(hinge, FlipSign(bend, way) - rest_bend);
    const Float other_way = NearRange(hinge, FlipSign(bend, -way) - rest_bend);
    way = Select(Abs(other_way - LimitAngle(hinge, other_way)) + 1e-4F <
                     Abs(this_way - LimitAngle(hinge, this_way)),
                 -way, way);
  }
  if (other) way = -way;
  const Float wanted = NearRange(hinge, FlipSign(bend, way) - rest_bend);
  const Float angle = LimitAngle(hinge, wanted);
  const Quat rotation = Normalized(HingeRotation(hinge, angle));
  return {{rotation, elbow.upper, Rotate(rotation, lower_in_joint)},
          axis * FlipSign(1.0F, way),
          Abs(angle - wanted) > 1e-4F};
}

// A ball joint's limits may undo some of its bend.
SINEW_OUTLINE Bend LimitBend(const Joint& ball, const Bend& bend) {
  const Elbow& elbow = bend.elbow;
  const Constrained legal = Constrain(ball, elbow.rotation);
  return {
      {legal.rotation, elbow.upper, Rotate(legal.rotation, Unrotate(elbow.rotation, elbow.lower))},
      bend.axis,
      legal.clamped};
}

SINEW_INLINE Bend BendJoint(const LimbShape& shape, const Elbow& elbow, const Float& span) {
  if (shape.mid.hinged) return BendHinge(shape, elbow, span, false);
  const Bend bend = BendFreely(shape, elbow, span);
  return shape.mid.free() ? bend : LimitBend(shape.mid, bend);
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
  return {aim, UnitCross(aim, CarryAlong(Rotate(root, axis), incoming_line, aim))};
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
            Settled(reach.bend.elbow.rotation, mid, distance),
            reach.root.clamped | reach.bend.clamped};
  }
  const Quat solved_mid = Settled(bend.elbow.rotation, mid, distance);

  // The bent limb's line and the side that its joint is on, before the root's rotation. A limb that
  // is folded flat has the line that it would open along.
  const Vec3 axis = upper.AxisOut(bend.axis);
  const Vec3 tip = bend.elbow.upper + bend.elbow.lower + Cross(bend.axis, elbow.upper) * 1e-12F;
  const Vec3 line = NormalizedOr(upper.VectorOut(tip), {1.0F, 0.0F, 0.0F});
  const Basis bent = {line, UnitCross(line, axis)};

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
  if constexpr (kPlain) return {solved_root, solved_mid, NoLanes()};
  const Constrained legal = Constrain(shape.root, solved_root);
  return {legal.rotation, solved_mid, bend.clamped | legal.clamped};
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

HWY_EXPORT(SolveLimbLanes);

LaneMask SolveLimb(const LimbShape& shape, const LimbGoal& goal, const PoseView& pose) {
  return HWY_DYNAMIC_DISPATCH(SolveLimbLanes)(shape, goal, pose);
}

}  // namespace sinew
#endif

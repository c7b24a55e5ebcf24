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

// The bones seen along a bend axis, and how far the tip lies along that axis from the root.
struct Triangle {
  Float upper;
  Float lower;
  Float depth;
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
SINEW_INLINE HalfAngle BendToSpan(const Triangle& sides, const Float& span) {
  const Float across = Sqrt(Max(span * span - sides.depth * sides.depth, 0.0F));
  const Float longest = sides.upper + sides.lower;
  const Float shortest = Abs(sides.upper - sides.lower);
  // A slack of a few float steps is rounding, which the square root would turn into a visible bend.
  const Float slack = Select(across > longest * (1 - 5e-7F), 0.0F, longest - across);
  return {Sqrt(Max((across - shortest) * (across + shortest), 0.0F)),
          Sqrt(slack * (longest + across))};
}

SINEW_INLINE Triangle SeenAlong(const Vec3& axis, const Elbow& elbow) {
  return {Length(Cross(axis, elbow.upper)), Length(Cross(axis, elbow.lower)),
          Dot(axis, elbow.upper + elbow.lower)};
}

// A free joint bends in the plane that it came in.
SINEW_INLINE Bend BendFreely(const LimbShape& shape, const Elbow& elbow, const Float& span) {
  const Vec3 normal = Cross(elbow.upper, elbow.lower);
  Triangle sides = {Length(elbow.upper), Length(elbow.lower), 0.0F};
  Float cosine = Dot(elbow.upper, elbow.lower);  // Both are times the product of the sides.
  Float sine = Length(normal);
  Vec3 axis = normal * (1.0F / sine);

  const Mask straight = sine <= sides.upper * sides.lower * shape.straight_sine;
  if (Any(straight)) {
    const Vec3 usual = Rotate(elbow.rotation, Splat(shape.straight_axis));
    const Triangle seen = SeenAlong(usual, elbow);
    axis = Select(straight, usual, axis);
    sides = {Select(straight, seen.upper, sides.upper), Select(straight, seen.lower, sides.lower),
             Select(straight, seen.depth, sides.depth)};
    cosine = Select(straight, cosine - Dot(usual, elbow.upper) * Dot(usual, elbow.lower), cosine);
    sine = Select(straight, Dot(usual, normal), sine);
  }

  // Of the two half-angle identities, take the one that does not cancel.
  const Float product = sides.upper * sides.lower;
  const Mask open = cosine >= 0.0F;
  const HalfAngle now = {Select(open, product + cosine, sine),
                         Select(open, sine, product - cosine)};
  const HalfAngle wanted = BendToSpan(sides, span);
  const HalfAngle turn = {wanted.cosine * now.cosine + wanted.sine * now.sine,
                          wanted.sine * now.cosine - wanted.cosine * now.sine};
  // A bone of length 0 leaves nothing to bend.
  const Float square = turn.cosine * turn.cosine + turn.sine * turn.sine;
  const Float unit = 1.0F / Sqrt(square);
  const Quat bend =
      Select(square < 1e-36F, NoRotation(), Quat{axis * (turn.sine * unit), turn.cosine * unit});
  return {
      {Normalized(bend * elbow.rotation), elbow.upper, Rotate(bend, elbow.lower)}, axis, NoLanes()};
}

// A hinge can span a distance bent either way. Unless told to take the `other`, it takes the way
// that its limit allows, and otherwise the way that it came.
SINEW_OUTLINE Bend BendHinge(const LimbShape& shape, const Elbow& elbow, const Float& span,
                             bool other) {
  const Joint& hinge = shape.mid;
  const Vec3 lower_in_joint = Unrotate(elbow.rotation, elbow.lower);
  const Elbow rest = {Splat(hinge.rest), elbow.upper, Rotate(Splat(hinge.rest), lower_in_joint)};
  const Vec3 axis = Rotate(rest.rotation, Splat(hinge.axis));
  const Triangle sides = SeenAlong(axis, rest);
  const Float rest_bend =
      Atan2(Dot(axis, Cross(rest.upper, rest.lower)), Dot(Reject(rest.upper, axis), rest.lower));
  const HalfAngle half = BendToSpan(sides, span);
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
SINEW_INLINE Vec3 RollToPole(const Vec3& aim, const Vec3& side, const Vec3& pole) {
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

SINEW_INLINE Mask SolveSlice(const LimbShape& shape, const LimbGoal& goal, const Pose& pose,
                             const Float& weight) {
  const Slice slice = pose.slice;
  const BoneSpan upper_helpers = BoneSpan(shape.upper).subspan(1);
  const Quat root = Rotation(pose, shape.root.bone);
  const Vec3 root_position = Translation(pose, shape.root.bone);
  const Vec3 root_scale = Scale(pose, shape.root.bone);
  const Vec3 target =
      PointInto(pose, shape.above, Load(goal.target.position, slice)) - root_position;

  // Bend the middle joint until the tip is as far from the root as the target is.
  const Quat mid = Rotation(pose, shape.mid.bone);
  const Elbow elbow = {
      mid, Translation(pose, shape.mid.bone) - PointInto(pose, upper_helpers, {0.0F, 0.0F, 0.0F}),
      Rotate(mid, Scale(pose, shape.mid.bone) * EndPosition(pose, shape.lower))};
  const Vec3 scale = ScaleOutOf(pose, upper_helpers, root_scale);
  const Float distance = Length(target) * (3.0F / (Abs(scale.x) + Abs(scale.y) + Abs(scale.z)));
  const Float span = SoftenedSpan(elbow, distance, shape.softness);
  Bend bend =
      shape.mid.hinged ? BendHinge(shape, elbow, span, false) : BendFreely(shape, elbow, span);
  if (!shape.mid.hinged && !shape.mid.free()) bend = LimitBend(shape.mid, bend);

  // The bent limb's line and the side that its joint is on, before the root's rotation. A limb that
  // is folded flat has the line that it would open along.
  const Vec3 axis = MirrorAxis(AxisOutOf(pose, upper_helpers, bend.axis), root_scale);
  const Vec3 tip = bend.elbow.upper + bend.elbow.lower + Cross(bend.axis, elbow.upper) * 1e-12F;
  const Vec3 line =
      NormalizedOr(root_scale * VectorOutOf(pose, upper_helpers, tip), {1.0F, 0.0F, 0.0F});
  const Basis bent = {line, UnitCross(line, axis)};

  // Swing that line onto the target, taking the bend plane along, then roll it to face the pole.
  const Vec3 came = root_scale * VectorOutOf(pose, upper_helpers, elbow.upper + elbow.lower);
  const Vec3 incoming_line = Rotate(root, NormalizedOr(came, line));
  const Vec3 aim = NormalizedOr(target, incoming_line);
  Vec3 side = UnitCross(aim, CarryAlong(Rotate(root, axis), incoming_line, aim));
  Vec3 pole = {0.0F, 0.0F, 0.0F};
  if (goal.pole != nullptr && goal.pole->is.filled.any()) {
    const Vec3 point = PointInto(pose, shape.above, Load(goal.pole->position, slice));
    pole = Select(Load(goal.pole->is.filled, slice), point - root_position, pole);
    side = RollToPole(aim, side, pole);
  }
  // An overflow, or a scale of 0, must come out as NaN and not as a plausible pose.
  const Float witness = 1.0F + 0.0F * distance;
  Constrained solved_root;
  if (shape.root.hinged) {
    const HingedReach reach = ReachOnHinge(shape, pose, elbow, span, bend, target, pole);
    bend = reach.bend;
    solved_root = {NearestSign(reach.root.rotation * witness, root), reach.root.clamped};
  } else {
    solved_root =
        Constrain(shape.root, NearestSign(RotationBetween(bent, {aim, side}) * witness, root));
  }
  const Quat solved_mid = NearestSign(bend.elbow.rotation, mid);

  Mask clamped = bend.clamped | solved_root.clamped;
  if (goal.target.is.has_rotation.any() && shape.rotation_weight > 0) {
    Quat wanted = RotationInto(pose, shape.above, Load(goal.target.rotation, slice));
    wanted = Mirror(Inverse(solved_root.rotation) * wanted, root_scale);
    wanted = Mirror(Inverse(solved_mid) * RotationInto(pose, upper_helpers, wanted),
                    Scale(pose, shape.mid.bone));
    const Mask has_rotation = Load(goal.target.is.has_rotation, slice);
    clamped = clamped | TurnTip(pose, shape, wanted,
                                Select(has_rotation, weight * shape.rotation_weight, 0.0F));
  }
  SetRotation(pose, shape.root.bone, BlendJoint(shape.root, root, solved_root.rotation, weight));
  SetRotation(pose, shape.mid.bone, BlendJoint(shape.mid, mid, solved_mid, weight));
  return clamped & (weight > 0.0F);
}

LaneMask SolveLimbLanes(const LimbShape& shape, const LimbGoal& goal, const PoseView& view) {
  LaneMask clamped;
  for (const Slice slice : kSlices) {
    const Float weight = Select(Load(goal.target.is.filled, slice), Load(goal.weight, slice), 0.0F);
    if (Any(weight > 0.0F))
      clamped |= ToLanes(SolveSlice(shape, goal, {view, slice}, weight), slice);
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

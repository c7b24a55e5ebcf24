// The steps of the two-bone solve that only a limb with hinges or limits takes. A hinge is solved
// by the law of cosines, in the plane across its axis.
#include "solvers/ik/limb/limb_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/limb/limb_joints_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/limb/two_bone-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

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

}  // namespace

Bend BendHinge(const LimbShape& shape, const Elbow& elbow, const Float& span, bool other) {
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
  const Quat rotation = Settled(HingeRotation(hinge, angle), elbow.rotation, span);
  return {{rotation, elbow.upper, Rotate(rotation, lower_in_joint)},
          axis * FlipSign(1.0F, way),
          Abs(angle - wanted) > 1e-4F};
}

Bend LimitBend(const Joint& ball, const Bend& bend) {
  const Elbow& elbow = bend.elbow;
  const Constrained legal = Constrain(ball, elbow.rotation);
  return {
      {legal.rotation, elbow.upper, Rotate(legal.rotation, Unrotate(elbow.rotation, elbow.lower))},
      bend.axis,
      legal.clamped};
}

HingedReach ReachOnHinge(const LimbShape& shape, const Pose& pose, const Elbow& elbow,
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

Constrained LimitRoot(const LimbShape& shape, const Quat& rotation) {
  return Constrain(shape.root, rotation);
}

void BlendInJoint(const Pose& pose, const Joint& joint, const Quat& to, const Float& weight) {
  SetRotation(pose, joint.bone, BlendJoint(joint, Rotation(pose, joint.bone), to, weight));
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

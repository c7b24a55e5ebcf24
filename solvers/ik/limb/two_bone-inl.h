// The analytic two-bone solve, on lanes: the law of cosines bends the middle joint, and the root
// then turns the bent limb onto its target.
#if defined(SINEW_IK_LIMB_TWO_BONE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_LIMB_TWO_BONE_INL_H_
#undef SINEW_IK_LIMB_TWO_BONE_INL_H_
#else
#define SINEW_IK_LIMB_TWO_BONE_INL_H_
#endif

#include "solvers/ik/limb/bend_plane-inl.h"
#include "solvers/ik/limb/elbow-inl.h"
#include "solvers/ik/limb/hinged_root-inl.h"
#include "solvers/ik/limb/tip-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// Constrain and BlendJoint, compiled once with the other steps that joints need.
Constrained LimitRoot(const LimbShape& shape, const Quat& rotation);
void BlendInJoint(const Pose& pose, const Joint& joint, const Quat& to, const Float& weight);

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
  const Constrained legal = LimitRoot(shape, solved_root);
  return {legal.rotation, bend.elbow.rotation, bend.clamped | legal.clamped};
}

template <bool kPlain>
SINEW_INLINE void BlendIn(const Pose& pose, const Joint& joint, const Quat& to,
                          const Float& weight) {
  if constexpr (kPlain) {
    SetRotation(pose, joint.bone, Blend(Rotation(pose, joint.bone), to, weight));
  } else {
    BlendInJoint(pose, joint, to, weight);
  }
}

// Most limbs are plain: two free joints, with no helper bone and no scale between them. For those,
// `kPlain` leaves out steps that would change no bits, so that the rest can stay in registers.
template <bool kPlain>
SINEW_INLINE Mask SolveSlice(const LimbShape& shape, const LimbGoal& goal, const Pose& pose,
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

// SolveSlice<false>, which is slow to compile and so has a file of its own.
Mask SolveGeneralSlice(const LimbShape& shape, const LimbGoal& goal, const Pose& pose,
                       const Float& weight);

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

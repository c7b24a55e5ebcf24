// Shares a hand's roll along the forearm. The roll is the twist of a swing-twist decomposition
// about the forearm, and all is in the forearm's space.
#include "solvers/ik/arm/arm_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/arm/wrist_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/limb/tip-inl.h"
#include "solvers/skeleton/joint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// The forearm takes this part of the roll.
constexpr float kForearmShare = 0.5F;

// The rolls that a bone follows, in radians: those within `half_range` of `centre`.
struct RollRange {
  float centre;
  float half_range;
};

// From 100 degrees of supination to 140 of pronation.
constexpr RollRange kForearmRange = {0.35F, 2.1F};
constexpr RollRange kTwistBoneRange = {0, 2.1F};

struct Roll {
  Float angle;
  Float clarity;  // It falls from 1 to 0 as a wrist folds back on itself, where the angle is noise.
};

SINEW_OUTLINE Roll RollOf(const Quat& turn, const Vec3& line) {
  const Float along = Dot(turn.v, line);
  return {TwistAngle(turn, line), Min(4.0F * (along * along + turn.w * turn.w), 1.0F)};
}

// How much of a roll is followed. Past its range a bone unwinds again, so a hand can go all the way
// round, which no person's does, and nothing snaps.
SINEW_OUTLINE Float Followed(const RollRange& range, const Float& angle, const Float& clarity) {
  const Float off = WrapAngle(angle - range.centre);
  const Float unwound = (kPi - Abs(off)) * (range.half_range / (kPi - range.half_range));
  return (range.centre + FlipSign(Min(Abs(off), unwound), off)) * clarity;
}

// Rolls the forearm for a `hand` that should be as `wanted`. Returns that turn.
SINEW_OUTLINE Quat RollForearm(const ArmShape& shape, const Pose& pose, const Vec3& line,
                               const Roll& hand, const Roll& wanted, const Float& style,
                               const Mask& lanes) {
  const Joint& elbow = shape.limb.mid;
  const Quat rotation = Rotation(pose, elbow.bone);
  const Float came =
      RollOf(Mirrored(pose, elbow.bone, Inverse(Splat(elbow.rest)) * rotation), line).angle;
  const RollRange range = {kForearmRange.centre * shape.pronation, kForearmRange.half_range};
  const Float natural = kForearmShare * Followed(range, came + wanted.angle, wanted.clarity);
  const Float own = came - kForearmShare * Followed(range, came + hand.angle, hand.clarity);
  const Quat roll = AboutAxis(line, (natural + own * style - came) * shape.limb.rotation_weight);
  SetRotation(pose, elbow.bone,
              Select(lanes, Normalized(rotation * Mirrored(pose, elbow.bone, roll)), rotation));
  return roll;
}

SINEW_OUTLINE Mask TurnWristSlice(const ArmShape& shape, const Pose& pose, const Quat& target,
                                  const Float& style, const Float& weight) {
  const LimbShape& limb = shape.limb;
  const Mask lanes = weight > 0.0F;
  const BoneSpan helpers = BoneSpan(limb.lower).first(limb.lower.size() - 1);
  const Vec3 line = NormalizedOr(EndPosition(pose, limb.lower), {1.0F, 0.0F, 0.0F});
  const auto roll_of = [&](const Quat& hand) HWY_ATTR {
    return RollOf(hand * Inverse(Splat(shape.hand_at_rest)), line);
  };
  const Roll came = roll_of(EndRotation(pose, limb.lower));

  Quat wanted = RotationInto(pose, limb.upper, RotationInto(pose, limb.above, target));
  wanted = RotationStep::In(pose, limb.mid.bone, wanted);
  if (limb.mid.free()) {
    wanted = Inverse(RollForearm(shape, pose, line, came, roll_of(wanted), style, lanes)) * wanted;
  }

  const Quat incoming = Rotation(pose, limb.tip.bone);
  const Constrained legal =
      Constrain(limb.tip, NearestSign(Normalized(RotationInto(pose, helpers, wanted)), incoming));
  Quat rotation = BlendJoint(limb.tip, incoming, legal.rotation, weight);
  if (!limb.twist_bones.empty()) {
    const Quat turned = RotationOutOf(pose, helpers, rotation);
    const Roll now = roll_of(turned);
    ShareRoll(pose, limb, line,
              Followed(kTwistBoneRange, now.angle, now.clarity) -
                  Followed(kTwistBoneRange, came.angle, came.clarity),
              lanes);
    rotation = Select(lanes, Normalized(RotationInto(pose, helpers, turned)), incoming);
  }
  SetRotation(pose, limb.tip.bone, rotation);
  return legal.clamped & lanes;
}

LaneMask TurnWristLanes(const ArmShape& shape, const TargetRows& target, const Rows<float>& weights,
                        const ArmPlan& plan, const PoseView& view) {
  LaneMask clamped;
  for (const Slice slice : kSlices) {
    const Float weight = Select(Load(target.is.has_rotation, slice),
                                Load(weights, slice) * shape.limb.rotation_weight, 0.0F);
    if (!Any(weight > 0.0F)) continue;
    clamped |= ToLanes(TurnWristSlice(shape, {view, slice}, Load(target.rotation, slice),
                                      Load(plan.style, slice), weight),
                       slice);
  }
  return clamped;
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(TurnWrist, 5);

}  // namespace sinew
#endif

// Turns a limb's tip to its target's rotation. Twist bones share the twist of a swing-twist
// decomposition about the lower bone.
#include "solvers/ik/limb/limb_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/limb/tip_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/limb/tip-inl.h"
#include "solvers/skeleton/joint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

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

}  // namespace

Mask MatchRotation(const LimbShape& shape, const TargetRows& target, const Pose& pose, Quat root,
                   Quat mid, const Float& weight) {
  Quat wanted = RotationInto(pose, shape.above, Load(target.rotation, pose.slice));
  wanted = Mirrored(pose, shape.root.bone, Inverse(root) * wanted);
  wanted = RotationInto(pose, BoneSpan(shape.upper).subspan(1), wanted);
  wanted = Mirrored(pose, shape.mid.bone, Inverse(mid) * wanted);
  const Mask has_rotation = Load(target.is.has_rotation, pose.slice);
  return TurnTip(pose, shape, wanted, Select(has_rotation, weight * shape.rotation_weight, 0.0F));
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// Turns a limb's tip and its twist bones, on lanes.
#if defined(SINEW_IK_LIMB_TIP_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_LIMB_TIP_INL_H_
#undef SINEW_IK_LIMB_TIP_INL_H_
#else
#define SINEW_IK_LIMB_TIP_INL_H_
#endif

#include "solvers/ik/limb/limb_kernel.h"
#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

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

// Gives the tip the target's rotation, as it will be under the solved `root` and `mid`. Returns
// where a limit held it.
Mask MatchRotation(const LimbShape& shape, const TargetRows& target, const Pose& pose, Quat root,
                   Quat mid, const Float& weight);

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

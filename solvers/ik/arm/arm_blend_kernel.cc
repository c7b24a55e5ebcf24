// Spherical interpolation of an upper arm, along the arc that passes nearer to its neutral
// rotation.
#include "solvers/ik/arm/arm_kernel.h"
#include "solvers/skeleton/pose_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/arm/arm_blend_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

void BlendUpperArmLanes(const ArmShape& shape, const Rows<Quatf>& incoming,
                        const Rows<float>& weights, const PoseView& view) {
  const BoneIndex bone = shape.limb.root.bone;
  const Quat neutral = Splat(shape.neutral);
  for (const Slice slice : kSlices) {
    const Quat from = Load(incoming, slice);
    const Quat solved = Rotation({view, slice}, bone);
    const Float weight = Load(weights, slice);
    const Mask same = (solved.v.x == from.v.x) & (solved.v.y == from.v.y) &
                      (solved.v.z == from.v.z) & (solved.w == from.w);
    const Mask partly = (weight > 0.0F) & (weight < 1.0F) & !same;
    if (!Any(partly)) continue;

    // A quaternion's sign picks the arc, and it is the one that has both ends on the neutral's
    // side. For an end that is nearly half a turn from neutral that side is noise, and the short
    // arc wins.
    const Quat to = solved * FlipSign(1.0F, Dot(from, solved) +
                                                8.0F * Dot(from, neutral) * Dot(solved, neutral));
    // Slerp takes the shortest arc, which each half of either arc is.
    const Quat halfway = Normalized(from + to);
    const Mask early = weight < 0.5F;
    const Quat blended = Slerp(Select(early, from, halfway), Select(early, halfway, to),
                               2.0F * weight - Select(early, 0.0F, 1.0F));
    SetRotation({view, slice}, bone, Select(partly, blended, solved));
  }
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

HWY_EXPORT(BlendUpperArmLanes);

void BlendUpperArm(const ArmShape& shape, const Rows<Quatf>& incoming, const Rows<float>& weight,
                   const PoseView& pose) {
  if (!shape.limb.root.free()) return LimitAndBlend(pose, shape.limb.root, incoming, weight);
  HWY_DYNAMIC_DISPATCH(BlendUpperArmLanes)(shape, incoming, weight, pose);
}

}  // namespace sinew
#endif

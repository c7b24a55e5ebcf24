#include "solvers/skeleton/pose_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/skeleton/pose_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/skeleton/joint-inl.h"
#include "solvers/skeleton/kinematics-inl.h"
#include "solvers/skeleton/matrices-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

void LocateLanes(const PoseView& view, BoneSpan path, TransformRows& out) {
  for (const Slice slice : kSlices) {
    const Pose pose = {view, slice};
    Store(EndPosition(pose, path), out.translation, slice);
    Store(Normalized(EndRotation(pose, path)), out.rotation, slice);
    Store(ScaleOutOf(pose, path, {1.0F, 1.0F, 1.0F}), out.scale, slice);
  }
}

void PlaceBonesLanes(const PoseView& view, std::span<const ListedBone> bones,
                     std::span<PlacedBone> out) {
  for (size_t i = 0; i < bones.size(); ++i) {
    const auto& [bone, parent] = bones[i];
    const PlacedBone* above = parent ? &out[*parent] : nullptr;
    for (const Slice slice : kSlices) {
      PlaceUnder(above != nullptr ? &above->matrix : nullptr, view, bone, out[i].matrix, slice);
      Quat rotation = Rotation({view, slice}, bone);
      Vec3 scale = Load(view.scale(bone), slice);
      if (above != nullptr) {
        const Vec3 outer = Load(above->scale, slice);
        rotation = Load(above->rotation, slice) * Mirror(rotation, outer);
        scale = {outer.x * scale.x, outer.y * scale.y, outer.z * scale.z};
      }
      Store(Normalized(rotation), out[i].rotation, slice);
      Store(scale, out[i].scale, slice);
    }
  }
}

void MeasureHingeLanes(const PoseView& view, const Joint& hinge, const Rows<float>* near,
                       Rows<float>& out) {
  for (const Slice slice : kSlices) {
    const Float angle = HingeAngle(hinge, Rotation({view, slice}, hinge.bone));
    Store(near != nullptr ? NearestTurn(hinge, angle, Load(*near, slice)) : angle, out, slice);
  }
}

void LimitAndBlendLanes(const PoseView& view, const Joint& joint, const Rows<Quatf>& incoming,
                        const Rows<float>& weight) {
  for (const Slice slice : kSlices) {
    const Quat from = Load(incoming, slice);
    const Quat to = Rotation({view, slice}, joint.bone);
    const Mask same =
        (to.v.x == from.v.x) & (to.v.y == from.v.y) & (to.v.z == from.v.z) & (to.w == from.w);
    SetRotation({view, slice}, joint.bone,
                BlendJoint(joint, from, Constrain(joint, to).rotation,
                           Select(same, 0.0F, Load(weight, slice))));
  }
}

LaneMask BrokenRotationsLanes(const PoseView& view, BoneSpan bones) {
  LaneMask sound;
  for (const Slice slice : kSlices) {
    Mask unit = Load(LaneMask::All(), slice);
    for (const BoneIndex bone : bones) {
      const Quat rotation = Rotation({view, slice}, bone);
      unit = unit & (Abs(Dot(rotation, rotation) - 1.0F) < 1e-4F);
    }
    sound |= ToLanes(unit, slice);
  }
  return LaneMask::All() - sound;
}

LaneMask OverScaledLanes(const PoseView& view, const Skeleton& skeleton, float most,
                         std::span<Rows<float>> products) {
  LaneMask over;
  for (const Slice slice : kSlices) {
    Float largest = 0.0F;
    for (const BoneIndex bone : skeleton.tree_order()) {
      const Vec3 scale = Scale({view, slice}, bone);
      Float product = Max(Max(Abs(scale.x), Abs(scale.y)), Abs(scale.z));
      // A line may start at any bone, so a small scale above does not make up for a large one
      // below.
      if (const std::optional<BoneIndex> parent = skeleton.parent(bone)) {
        product = product * Max(Load(products[Number(*parent)], slice), 1.0F);
      }
      Store(product, products[Number(bone)], slice);
      largest = Max(product, largest);
    }
    over |= ToLanes(largest > most, slice);
  }
  return over;
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(Locate, 3);
SINEW_EXPORT_KERNEL(PlaceBones, 3);
SINEW_EXPORT_KERNEL(MeasureHinge, 4);
SINEW_EXPORT_KERNEL(LimitAndBlend, 4);
SINEW_EXPORT_KERNEL(BrokenRotations, 2);
SINEW_EXPORT_KERNEL(OverScaled, 4);

}  // namespace sinew
#endif

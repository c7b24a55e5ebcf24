#include "solvers/animation/skin_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/animation/skin_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/math/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// One column of `left` times another matrix, given that one's column.
SINEW_OUTLINE Vec3 ProductColumn(const Columns<Rows<Vec3f>>& left, const Vec3& right, size_t column,
                                 Slice slice) {
  const Vec3 turned = Load(left[0], slice) * right.x + Load(left[1], slice) * right.y +
                      Load(left[2], slice) * right.z;
  return column == 3 ? turned + Load(left[3], slice) : turned;
}

SINEW_INLINE Columns<Vec3> LocalMatrix(const PoseView& pose, BoneIndex bone, Slice slice) {
  const Quat q = Load(pose.rotation(bone), slice);
  const Vec3 scale = Load(pose.scale(bone), slice);
  const Vec3 twice = q.v + q.v;
  const Vec3 squares = q.v * twice;
  const Vec3 sines = twice * q.w;
  const Float xy = q.v.x * twice.y;
  const Float xz = q.v.x * twice.z;
  const Float yz = q.v.y * twice.z;
  return {Vec3{1.0F - squares.y - squares.z, xy + sines.z, xz - sines.y} * scale.x,
          Vec3{xy - sines.z, 1.0F - squares.x - squares.z, yz + sines.x} * scale.y,
          Vec3{xz + sines.y, yz - sines.x, 1.0F - squares.x - squares.y} * scale.z,
          Load(pose.translation(bone), slice)};
}

void WriteSkinningMatricesLanes(const PoseView& pose, const Skeleton& skeleton,
                                std::span<const SkinJoint> joints,
                                std::span<Columns<Rows<Vec3f>>> in_character, char* const* out) {
  for (const Slice slice : kSlices) {
    for (const BoneIndex bone : skeleton.tree_order()) {
      const Columns<Vec3> local = LocalMatrix(pose, bone, slice);
      const std::optional<BoneIndex> parent = skeleton.parent(bone);
      for (size_t i = 0; i < 4; ++i) {
        Store(parent ? ProductColumn(in_character[Number(*parent)], local[i], i, slice) : local[i],
              in_character[Number(bone)][i], slice);
      }
    }
    size_t offset = 0;
    for (const SkinJoint& joint : joints) {
      for (size_t i = 0; i < 4; ++i, offset += 4 * sizeof(float)) {
        const Vec3 column =
            ProductColumn(in_character[Number(joint.bone)], Splat(joint.mesh_to_bone[i]), i, slice);
        StoreRecords({column, i == 3 ? 1.0F : 0.0F}, out, offset, slice);
      }
    }
  }
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(WriteSkinningMatrices, 5);

}  // namespace sinew
#endif

#include "solvers/animation/skin_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/animation/skin_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/math/transpose-inl.h"
#include "solvers/skeleton/matrices-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

void WriteSkinningMatricesLanes(const PoseView& pose, const Skeleton& skeleton,
                                std::span<const SkinJoint> joints,
                                std::span<Columns<Rows<Vec3f>>> in_character, char* const* out) {
  for (const Slice slice : kSlices) {
    for (const BoneIndex bone : skeleton.tree_order()) {
      const std::optional<BoneIndex> parent = skeleton.parent(bone);
      PlaceUnder(parent ? &in_character[Number(*parent)] : nullptr, pose, bone,
                 in_character[Number(bone)], slice);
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

#include "solvers/animation/character_space.h"

#include <cmath>

namespace sinew {

CharacterSpace::CharacterSpace(const Skeleton& skeleton, std::span<const float> mask, bool additive)
    : bones(skeleton.bone_count()) {
  for (size_t number = 0; number < bones.size(); ++number) {
    const std::optional<BoneIndex> parent = skeleton.parent(static_cast<BoneIndex>(number));
    bones[number].parent_strength = parent ? mask[Number(*parent)] : 0;
    const bool rises = parent && mask[number] > bones[number].parent_strength;
    if (additive ? mask[number] == 0 : !rises) continue;
    for (std::optional bone = static_cast<BoneIndex>(number);
         bone && bones[Number(*bone)].slot == kNone; bone = skeleton.parent(*bone)) {
      bones[Number(*bone)].slot = slot_count++;
    }
  }
  for (const BoneIndex bone : skeleton.tree_order()) {
    const std::optional<BoneIndex> parent = skeleton.parent(bone);
    if (!parent || Number(bone) >= bones.size()) continue;
    const Bone& above = bones[Number(*parent)];
    const Vec3d& scale = skeleton.rest(*parent).scale;
    const Vec3d signs = {std::copysign(1.0, scale.x), std::copysign(1.0, scale.y),
                         std::copysign(1.0, scale.z)};
    bones[Number(bone)].parent_slot = above.slot;
    bones[Number(bone)].mirror = (above.mirror.As<double>() * signs).As<float>();
  }
}

}  // namespace sinew

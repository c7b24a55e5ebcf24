// Layers whose rotations are in character space.
//
// Such a layer mixes each bone as any other does. Then, wherever the mask is stronger than at the
// bone's parent, it also turns the bone to make up for the parent being elsewhere than the layer's
// own pose has it. The bones below follow, so only those where the mask rises, and those above
// them, need their rotations in character space. An additive layer needs them for every bone that
// it changes, since it turns each about the character's axes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "solvers/skeleton/skeleton.h"

namespace sinew {

// One bone's rotations in character space, as a layer is laid on.
struct CharacterRotations {
  Rows<Quatf> result;
  Rows<Quatf> own;
  Rows<Quatf> reference;  // These two are for an additive layer.
  Rows<Quatf> below;
};

struct CharacterSpace {
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Bone {
    // Indices into the layer's CharacterRotations. A bone that has none is mixed in local space.
    uint32_t slot = kNone;
    uint32_t parent_slot = kNone;
    float parent_strength = 0;
    Vec3f mirror = {1, 1, 1};  // The signs of the scales above it, at rest.
  };

  CharacterSpace() = default;
  CharacterSpace(const Skeleton& skeleton, std::span<const float> mask, bool additive);

  bool Has(BoneIndex bone) const { return !bones.empty() && bones[Number(bone)].slot != kNone; }

  std::vector<Bone> bones;  // Empty for a layer in local space.
  uint32_t slot_count = 0;
};

}  // namespace sinew

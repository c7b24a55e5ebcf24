// What the sessions of a batch play in one layer, during one update.
#pragma once

#include <span>

#include "solvers/animation/character_space.h"
#include "solvers/animation/clip.h"

namespace sinew {

// Every lane's first clip in a layer, or its second, and so on.
struct Pass {
  LaneMask lanes;  // Those that have so many.
  Cursors at;
  Cursors reference;   // In an additive layer.
  Rows<float> weight;  // Against the passes before. 0 in a lane that has none.
};

// The rotations of a strip's bones, with a session in each lane again.
using StripRotations = std::array<Rows<Quatf>, kLanes>;

struct LayerMix {
  Rows<float> share;  // 0 where it plays nothing.
  std::span<Pass> passes;
  const float* mask;  // A strength for each bone.
  bool additive;
  // For the strip in hand: the mix of its clips or, if it is additive in local space, of their
  // changes. The mix of their reference poses is for one that is additive in character space.
  StripRotations* own;
  StripRotations* reference;
  // Null in local space. Otherwise one for each bone, and room for the rotations that they index.
  const CharacterSpace::Bone* character_bones;
  CharacterRotations* character_rotations;
};

}  // namespace sinew

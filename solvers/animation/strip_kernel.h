// Samples and mixes a layer's clips along bones: one session at a time, with a bone in each lane. A
// session so pays for its own clips alone, whatever its neighbours play. The mixes are then
// transposed, since all that follows has a session in each lane.
#pragma once

#include "solvers/animation/arc_memory.h"
#include "solvers/animation/layer_mix.h"

namespace sinew {

struct StripMix {
  enum class Of : uint8_t { kClips, kReferences, kChanges };

  std::span<Pass> passes;
  Of of;
  size_t layer;
  size_t strip;
  BoneSpan bones;
  LaneMask watched;  // The bones whose mixes could pass 180 degrees.
  ArcMemory& arcs;
  bool fetches_next;  // There is a next strip, and its keys may not be in cache.
};

// `sessions` have a first pass. The others get no rotation.
void MixStrip(const StripMix& mix, LaneMask sessions, StripRotations& out);

}  // namespace sinew

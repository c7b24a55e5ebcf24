// Samples, blends and layers clips, with each lane at its own time in its own clip.
#pragma once

#include <span>

#include "solvers/animation/clip.h"

namespace sinew {

// A moment of a clip, for each lane.
struct Cursors {
  // Puts a lane, which is then in `lanes`, at a moment.
  void Place(size_t lane, const Clip& clip, float at_seconds) {
    lanes |= LaneMask::Only(lane);
    clips[lane] = &clip;
    seconds[lane] = at_seconds;
    timelines[lane] = nullptr;
    spans[lane] = {};
  }

  LaneMask lanes;
  const Clip* clips[kLanes];
  float seconds[kLanes];
  // Where the moment fell on the timeline that was searched last.
  const Timeline* timelines[kLanes];
  KeySpan spans[kLanes];
};

// Every lane's first clip in a layer, or its second, and so on.
struct Pass {
  Cursors at;
  Cursors reference;   // In an additive layer.
  Rows<float> weight;  // Against the passes before. 0 in a lane that has none.
};

struct LayerMix {
  Rows<float> share;  // 0 where it is silent.
  std::span<Pass> passes;
  const float* mask;  // A strength for each bone.
  bool additive;
};

struct Mix {
  Rows<float> cover;           // How much of the given pose lies over the state machine's.
  std::span<LayerMix> layers;  // The first is the state machine.
};

// Each replaces one part of `bone` in `lanes`, which comes in as the session gave it.
void MixRotation(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
                 Rows<Quatf>& rotation);
void MixTranslation(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
                    Rows<Vec3f>& translation);
void MixScale(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
              Rows<Vec3f>& scale);

}  // namespace sinew

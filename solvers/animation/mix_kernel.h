// Lays layers over each other, and over the pose that a session gave, with a session in each lane.
#pragma once

#include <span>

#include "solvers/animation/arc_memory.h"
#include "solvers/animation/layer_mix.h"
#include "solvers/skeleton/draft.h"

namespace sinew {

struct Mix {
  Rows<float> pose_weight;     // How much of the given pose lies over the state machine's.
  std::span<LayerMix> layers;  // The first is the state machine.
  ArcMemory* arcs;
  // Each is the first of a rotation for every bone.
  const Rows<Quatf>* rest;
  const Rows<Quatf>* given;
};

// One bone's rotation, which MixStrip has sampled for each layer.
struct RotationMix {
  BoneIndex bone;
  uint32_t place;    // In its strip.
  LaneMask lanes;    // The others keep what they gave.
  LaneMask watched;  // Those in which its mixes could pass 180 degrees.
};

// For the bones of one strip. With a layer in character space, a parent must come before its
// children. What `draft` has turned already takes the place of what was given.
void MixRotations(const Mix& mix, std::span<const RotationMix> bones, Draft& draft);

// Few bones have these keyed, so they are sampled here, track by track. Each replaces its part of
// `bone` in `lanes`, which comes in as the session gave it.
void MixTranslation(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
                    Rows<Vec3f>& translation);
void MixScale(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
              Rows<Vec3f>& scale);

}  // namespace sinew

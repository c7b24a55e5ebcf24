// Samples, blends and layers clips, with each lane at its own time in its own clip.
#pragma once

#include <span>

#include "solvers/animation/arc_memory.h"
#include "solvers/animation/character_space.h"
#include "solvers/animation/clip.h"

namespace sinew {

// A moment of a clip, for each lane.
struct Cursors {
  // The lanes that play one clip, whose tracks are so looked up once for all of them.
  struct Group {
    const Clip* clip;
    LaneMask lanes;
    const Timeline* timeline;  // The one that was searched last.
  };

  // Puts a lane, which is then in `lanes`, at a moment. Emptying `lanes` starts again.
  void Place(size_t lane, const Clip& clip, float at_seconds) {
    if (lanes.none()) {
      group_count = 0;
      from = to = {};
      cubic = {};
    }
    size_t i = 0;
    while (i < group_count && groups[i].clip != &clip) ++i;
    if (i == group_count) groups[group_count++] = {&clip, {}, nullptr};
    groups[i].lanes |= LaneMask::Only(lane);
    lanes |= LaneMask::Only(lane);
    seconds[lane] = at_seconds;
  }

  // `lane` must have been placed.
  const Clip& ClipOf(size_t lane) const {
    size_t i = 0;
    while (!groups[i].lanes.Has(lane)) ++i;
    return *groups[i].clip;
  }

  LaneMask lanes;
  size_t group_count;
  Group groups[kLanes];
  float seconds[kLanes];

  // Each lane's KeySpan on its group's timeline, with the keys as offsets in bytes.
  std::array<size_t, kLanes> from;
  std::array<size_t, kLanes> to;
  Rows<float> fraction;
  Rows<float> cubic_seconds;
  LaneMask cubic;
};

// Every lane's first clip in a layer, or its second, and so on.
struct Pass {
  Cursors at;
  Cursors reference;   // In an additive layer.
  Rows<float> weight;  // Against the passes before. 0 in a lane that has none.
};

struct LayerMix {
  Rows<float> share;  // 0 where it plays nothing.
  std::span<Pass> passes;
  const float* mask;  // A strength for each bone.
  bool additive;
  // Null in local space. Otherwise one for each bone, and room for the rotations that they index.
  const CharacterSpace::Bone* character_bones;
  CharacterRotations* character_rotations;
};

struct Mix {
  Rows<float> pose_weight;     // How much of the given pose lies over the state machine's.
  std::span<LayerMix> layers;  // The first is the state machine.
  ArcMemory* arcs;
  // For the bone in hand: the lanes in which its mixes could pass 180 degrees, and those of them
  // that remember one.
  LaneMask watched;
  LaneMask remembered;
};

// Each replaces one part of `bone` in `lanes`, which comes in as the session gave it. With a
// layer in character space, a parent's rotation must be mixed before its children's.
void MixRotation(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
                 Rows<Quatf>& rotation);
void MixTranslation(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
                    Rows<Vec3f>& translation);
void MixScale(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
              Rows<Vec3f>& scale);

}  // namespace sinew

// The characters that both Sinew and its peer are given, as plain numbers. All are seeded.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "sinew/engine/geometry.h"

namespace sinew::bench {

inline constexpr float kTickSeconds = 1.0F / 60;

// A person who faces +Z, with +Y up.
struct Body {
  struct Bone {
    std::string name;
    int parent = -1;
    Vec3f offset;
    Quatf rotation;
  };

  struct Limb {
    int root = 0;  // The middle joint and the tip are the next two bones.
    Vec3f hinge;   // Every pose bends the middle joint anticlockwise about this.
    Vec3f pole;    // In character space.
  };

  // Without any, that part of the bone is at rest.
  template <typename Value>
  struct Keys {
    std::vector<float> times;
    std::vector<Value> values;
  };

  struct Track {
    Keys<Quatf> rotation;
    Keys<Vec3f> translation;
  };

  // It loops.
  struct Clip {
    float seconds = 0;
    std::vector<Track> tracks;  // For each bone.
  };

  // `clips` come in trios: the first two are blended, and the third is laid over `upper_body`.
  static constexpr size_t kLayer = 2;

  std::vector<Bone> bones;    // Depth first.
  std::array<Limb, 4> limbs;  // Arms, then legs.
  int head = 0;               // It looks with the help of the two bones before it,
  Vec3f gaze = {0, 0, 1};     // along this.
  int upper_body = 0;         // The top of the layer's subtree.
  std::vector<Clip> clips;
};

// Which gate opens a limb. The look-at has the last.
constexpr size_t GateOfLimb(size_t limb) { return limb / 2; }
inline constexpr size_t kLookGate = 2;

struct Character {
  std::array<Vec3f, 4> reach;  // Each limb's target, in character space,
  Vec3f look;                  // and the head's.
  std::array<float, 3> gates = {1, 1, 1};
  uint32_t trio = 0;
  float blend = 0;  // From the first clip to the second.
  float layer_weight = 0;
  float start_seconds = 0;  // In every clip.
};

// How far a character is through one clip, and how much farther each tick takes it.
struct ClipClock {
  float ratio = 0;
  float step = 0;
};

using Clocks = std::array<ClipClock, 3>;

// The mannequin's 22 bones.
Body PlainBody();
// 65 bones: the same with fingers and end bones. Each seed gives another height and other clips.
Body FullBody(unsigned seed = 0, size_t trios = 1);

// -1 if there is none.
int BoneCalled(const Body& body, const std::string& name);

// In character space. With no `pose`, at rest.
Transformd Place(const Body& body, int bone, std::span<const Quatf> pose = {});

std::vector<Character> RandomCharacters(const Body& body, int count);

// Local rotations: those of one character's bones, then the next's.
using Rotations = std::vector<Quatf>;

Rotations RandomPoses(const Body& body, int count);

// Throws unless both have the same rotations. A look-at is free to share its turn among its three
// bones as it likes, so there it asks that each side's gaze meets the target.
void CheckSamePoses(const Body& body, const std::vector<Character>& characters,
                    const Rotations& ours, const Rotations& theirs);

// Real clips lie far apart, where the two sides' blends differ, and bend elbows about no one axis.
// So this asks only that on average the feet are in one place, and the other bones turned alike.
void CheckSimilarPoses(const Body& body, const Rotations& ours, const Rotations& theirs);

// One limb on its own, for the kernel. Its bones lie along +X, and it bends about +Y.
struct LoneLimb {
  Vec3f position;
  float upper_length = 0;
  float lower_length = 0;
  Quatf root;
  Quatf mid;
  Vec3f target;
  Vec3f pole;
  float weight = 1;
};

std::vector<LoneLimb> RandomLimbs(int count);

// Throws unless they are the same, give or take what float estimates explain.
void CheckSameRotations(const Rotations& ours, const Rotations& theirs, const std::string& whose);

}  // namespace sinew::bench

// Slot modifiers, on lanes. Each changes a target as it was given: in world space or character
// space, whichever it is in.
#pragma once

#include "solvers/targets/target_kernel.h"

namespace sinew {

struct SpringModifier {
  float half_life_seconds;
};

struct SnapModifier {
  Vec3d cell;  // 0 leaves an axis alone.
  Vec3d origin;
};

struct OffsetModifier {
  enum class Axes : uint8_t { kWorld, kCharacter, kTarget };

  Vec3f translation;
  Axes axes;
  Quatf rotation;
};

struct BlendModifier {
  float weight;
};

// Speeds are divided by the spring's rate, so that they have the units of what moves.
struct SpringRows {
  Rows<Vec3d>& position;
  Rows<Vec3f>& velocity;
  Rows<Quatf>& rotation;  // Not of unit length.
  Rows<Quatf>& spin;
};

// Each is among the one before.
struct SpringLanes {
  LaneMask running;  // The others keep their state, and their target as it is.
  LaneMask moving;  // The position goes on from its state. Other running lanes start at the target.
  LaneMask turning;  // So does the rotation.
};

void Trail(const SpringModifier& spring, const Rows<float>& dt, const SpringLanes& lanes,
           const SpringRows& state, TargetRows& target);
void Snap(const SnapModifier& snap, TargetRows& target);
void Displace(const OffsetModifier& offset, const RootView& root, TargetRows& target);
// `tip` is in character space.
void BlendFrom(const BlendModifier& blend, const TransformRows& tip, const RootView& root,
               TargetRows& target);

}  // namespace sinew

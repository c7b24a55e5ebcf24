// What the rest pose and the roles say of a body as a whole.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "solvers/core/compiler.h"
#include "solvers/guard/envelope.h"
#include "solvers/skeleton/rotation_range.h"

namespace sinew {

// A bone from above the hips to the head.
struct SpineBone {
  // The legal twist that is nearest to none.
  double least() const { return std::min(std::max(range.low.z, 0.0F), range.high.z); }

  BoneIndex bone;
  RotationRange range;  // Its twist axis lies along the trunk.
  double sign = 1;      // -1 if that axis points down.
};

// In character space.
struct BodyShape {
  // Nothing unless the role `head` is below `hips`, and rests apart from it.
  static std::optional<BodyShape> Of(const Compiler& compiler);

  BonePath to_hips;
  BonePath to_head;
  std::vector<SpineBone> spine;  // Their ranges have no limits.
  Placement rest;
  Vec3d up;
  Vec3d forward;
  double floor = 0;   // Along `up`. It is 0 unless the rest pose hangs below that.
  double height = 0;  // Of the head over the floor, standing. Default lengths are shares of it.
};

}  // namespace sinew

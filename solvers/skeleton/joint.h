// How a bone may turn.
#pragma once

#include "solvers/skeleton/pose.h"

namespace sinew {

// Angles are radians from the rest rotation. Axes have length 1, in the bone's own space.
struct Joint {
  BoneIndex bone{};
  Quatf rest;

  bool hinged = false;
  Vec3f axis;

  // The hinge stays within `half_range` of `centre`, which makes a range that crosses half a turn
  // like any other.
  bool limited = false;
  float centre = 0;
  float half_range = 0;
};

}  // namespace sinew

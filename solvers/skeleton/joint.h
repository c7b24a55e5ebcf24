// How a bone may turn.
#pragma once

#include "solvers/skeleton/pose.h"

namespace sinew {

// Angles are radians from the rest rotation. Axes have length 1, in the bone's own space.
struct Joint {
  BoneIndex bone{};
  Quatf rest;

  bool hinged = false;
  Vec3f axis;  // What a hinge turns about, or a ball twists about.

  // The angle about that axis stays within `half_range` of `centre`, which makes a range that
  // crosses half a turn like any other.
  bool limited = false;
  float centre = 0;
  float half_range = 0;

  // A ball's axis stays within `cone` of where it rests.
  bool coned = false;
  float cone = 0;

  bool free() const { return !hinged && !limited && !coned; }
};

}  // namespace sinew

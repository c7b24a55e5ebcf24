// The slab test of one ray against 16 boxes, with a box in each lane.
#pragma once

#include "solvers/math/rows.h"

namespace sinew {

// Low corners, then high ones. A lane with no box has them at +infinity and -infinity.
using BoxRows = std::array<Rows<Vec3f>, 2>;

// A ray that starts at t = 0, and the sphere that it may carry.
struct SlabRay {
  struct Axis {
    size_t first_side;  // Of a box: 0 if the ray meets the low face first.
    float front;        // Where the sphere's leading edge starts,
    float back;         // and its trailing edge.
    float inverse_speed;
  };
  std::array<Axis, 3> axes;
};

// The boxes that the ray enters by `far`. It writes the t at which it does.
LaneMask EnterBoxes(const BoxRows& boxes, const SlabRay& ray, float far, Rows<float>& entries);

}  // namespace sinew

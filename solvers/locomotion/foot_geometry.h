// How a foot rolls on the floor. Lengths are in legs' lengths.
#pragma once

#include "solvers/locomotion/gait_style.h"

namespace sinew {

// From the place of the flat foot.
struct FootPoint {
  float ahead = 0;
  float height = 0;
};

struct FootGeometry {
  // For a foot that is pitched, and touches the floor.
  FootPoint AnkleAt(float pitch) const {
    const FootPoint& pivot = pitch > 0 ? toe : heel;
    const auto [sine, cosine] = Toward(pitch);
    const float above = ankle_height - pivot.height;
    return {pivot.ahead * (1 - cosine) + above * sine,
            pivot.height + above * cosine + pivot.ahead * sine};
  }

  float ankle_height = 0;
  // What it pitches about, with its toes raised and with its heel raised. They are equally high.
  FootPoint heel;
  FootPoint toe;
  // It stands on its toes, as a dog does; or it has none, and so cannot roll at all.
  bool on_toes = false;
  bool is_stump = false;
};

}  // namespace sinew

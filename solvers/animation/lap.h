// The part of a clip that a loop repeats.
//
// Many exporters put a clip's first key at frame 1, so that a loop of the whole clip would stand
// still for a frame on each lap. If the last key repeats the first, the lap leaves that frame out.
// If the last key is a frame short of the first, the lap keeps the frame, and moves from the one
// key to the other during it.
#pragma once

#include <algorithm>
#include <optional>

#include "solvers/animation/clip.h"

namespace sinew {

struct Lap {
  // The time from a clip's last key, round its end, to its first key.
  struct Seam {
    float last_key;
    float first_key;
    bool holds;  // The keys are steps, so the last one holds.
  };

  // How far a time in the clip is across the seam, from 0 to 1. Nothing outside the seam.
  std::optional<double> AcrossSeam(double time) const {
    if (!seam || (time >= seam->first_key && time <= seam->last_key)) return std::nullopt;
    const double since = time - seam->last_key + (time < seam->first_key ? seconds : 0);
    return seam->holds ? 0 : std::min(since / (seconds - seam->last_key + seam->first_key), 1.0);
  }

  double start = 0;  // A time in the clip.
  double seconds = 0;
  std::optional<Seam> seam;
};

// For the stretch of `clip` that starts at `from` and lasts `seconds`.
Lap FindLap(const Clip& clip, double from, double seconds);

// Whether nothing in it changes, so that it is a pose.
bool IsMotionless(const Clip& clip);

}  // namespace sinew

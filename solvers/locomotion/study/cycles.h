// Finds the stretches of a clip that could be one cycle of a gait, and puts such a stretch in
// place.
//
// A foot swings back and forth under its pelvis, and two passings of the middle in the same
// direction are a cycle apart. The cleanest cycle is the one whose ends are most alike.
#pragma once

#include <vector>

#include "solvers/locomotion/study/body_trace.h"

namespace sinew {

// In frames of a trace, which need not be whole.
struct CycleSpan {
  double from;
  double to;
};

// The cleanest first.
std::vector<CycleSpan> FindCycles(const BodyTrace& trace, size_t legs);

// How unlike two frames' legs are, in legs' lengths.
float Unlikeness(const TracedFrame& a, const TracedFrame& b, size_t legs);

// Takes a stretch's travel and heading out, so that it plays over the origin and faces forward.
// Everything is in the body's axes.
struct Recentring {
  // For a point that is `part` of the way through the stretch.
  Vec3d Apply(const Vec3d& point, double part) const {
    return Rotate(AboutAxis({0, 1, 0}, -heading), point - origin - travel * part) + goal;
  }

  Vec3d origin;
  Vec3d travel;
  float heading = 0;
  Vec3d goal;
};

// Nothing for a loop that was made to play in place. `is_cut` says that the stretch is from a
// longer capture. `goal` is where the pelvis belongs on the floor.
std::optional<Recentring> FindRecentring(const BodyTrace& trace, bool is_cut, Planar goal,
                                         size_t legs);

// The trace as `recentring` leaves it, with what its end lacks of its start made up along the way.
BodyTrace Looped(BodyTrace trace, const Recentring& recentring, size_t legs);

}  // namespace sinew

// What playing goes through in a tick. Clips' events and root motion both follow from it.
#pragma once

#include "absl/container/inlined_vector.h"
#include "solvers/animation/state.h"

namespace sinew {

// A part of a tick, in seconds from its start.
struct TickPart {
  double from;
  double seconds;
};

// The way that one clip's time has gone.
struct Passage {
  const Clip* clip;
  Range stretch;  // The times that are played. The lap may leave out a frame of them.
  Lap lap;
  double from;  // How far through the lap it was.
  double laps;  // Negative if it went backward. Only a loop goes past an end.
  double weight;
  bool loops = true;
  bool begins = false;  // It has only now been put at `from`, and so has not passed that yet.
};

// The clips of one state, which play together.
using Passages = absl::InlinedVector<Passage, State::kMostPoints>;

// For a state whose phase goes on from `head` by `laps`, while its idles' clock goes on by `clock`.
inline Passages PassagesOf(const State& state, const Playhead& head, double laps, double clock) {
  Passages passages;
  for (const auto& [point, weight] : state.MixAt(head)) {
    Passage passage = {.clip = point->clip,
                       .stretch = {point->from_seconds, point->from_seconds + point->seconds},
                       .lap = {point->from_seconds, point->seconds},
                       .from = head.phase,
                       .laps = laps,
                       .weight = weight};
    if (head.has_clock()) {
      passage.lap = point->lap;
      passage.from = point->LapFractionAt(head);
      passage.laps = !point->is_idle          ? laps * point->laps
                     : point->lap.seconds > 0 ? clock / point->lap.seconds
                                              : 0;
    }
    passages.push_back(passage);
  }
  return passages;
}

}  // namespace sinew

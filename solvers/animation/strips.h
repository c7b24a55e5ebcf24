// Lays a clip's rotation tracks side by side, so that they can be sampled along bones.
//
// The tracks of a strip need the same key times. Exporters that drop keys leave each track with
// times of its own, so those get a key at each of the others' times too, on the arc that they were
// on. Splines and steps stay as tracks. So do strips that would be mostly padding, once a rig has
// had its share of those.
#pragma once

#include <set>
#include <utility>

#include "solvers/animation/clip.h"

namespace sinew {

// Keeps one of each timeline.
class TimelinePool {
 public:
  const Timeline* Intern(Timeline timeline) {
    return &*timelines_.insert(std::move(timeline)).first;
  }

 private:
  struct Before {
    bool operator()(const Timeline& a, const Timeline& b) const {
      return a.kind() != b.kind() ? a.kind() < b.kind() : a.times() < b.times();
    }
  };

  std::set<Timeline, Before> timelines_;
};

class StripMaker {
 public:
  // For a rig whose clips have so many keys of rotations.
  StripMaker(uint64_t keys, TimelinePool& timelines);

  // Of the strips of such a rig, less one key for each.
  static uint64_t MostBytes(uint64_t keys);

  // `bones` are at most 16, and must outlive it.
  Strip Make(const Clip& clip, BoneSpan bones);

 private:
  TimelinePool& timelines_;
  uint64_t sparse_keys_left_;
};

}  // namespace sinew

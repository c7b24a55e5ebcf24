// What clips do to a bone, for learning its limits.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "solvers/animation/clip_library.h"

namespace sinew {

// The room that learned limits leave beyond the clips. What is unset suits each kind of bone.
struct Margins {
  std::optional<double> degrees;  // At both ends of each angle's range.
  // At both ends of a box: this part of the bone's length or, if that is more, of its travel.
  std::optional<double> share;
  double speed_factor = 1.5;  // Times the speed of the fastest half second.
};

using ClipList = std::span<const Clip* const>;

std::vector<const Clip*> AllClips(const ClipLibrary& library);

// One part of one bone, through the animator's own sampler: at every key, and between keys that are
// far apart or on a spline. Its cost follows the number of keys, whatever the clips' lengths.
template <typename Value>
struct TrackSamples {
  static TrackSamples Of(BoneIndex bone, Part part, const ClipLibrary& library, ClipList clips);

  // Sixteen to an entry, in order of time. A clip's last entry is filled up with its last sample.
  std::vector<Rows<Value>> values;
  std::vector<float> seconds;     // Of each sample.
  std::vector<size_t> clip_ends;  // In entries.
};

// The mean speed over the fastest half second of a path. A guard's saved-up time covers what is
// briefer. `steps` has the way to each of `seconds` from the one before.
double SustainedSpeed(std::span<const float> seconds, std::span<const double> steps);

// The least and the greatest of each component.
struct Extremes {
  explicit Extremes(const Vec3f& first) : low{first.x, first.y, first.z}, high(low) {}

  void Take(const Rows<Vec3f>& values) {
    for (size_t axis = 0; axis < 3; ++axis) {
      float least = low[axis];
      float most = high[axis];
      for (const float value : values.row[axis]) {
        least = value < least ? value : least;
        most = value > most ? value : most;
      }
      low[axis] = least;
      high[axis] = most;
    }
  }

  std::array<float, 3> low;
  std::array<float, 3> high;
};

}  // namespace sinew

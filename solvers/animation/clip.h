// Clips, compiled for sampling. They keep their source keys, and a rig's sessions share them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "solvers/skeleton/pose.h"

namespace sinew {

// One value of a key. A vector or a curve leaves the last numbers at 0.
using KeyValue = std::array<float, 4>;

// Where a moment falls among some keys.
struct KeySpan {
  uint32_t from = 0;  // Two indices into a track's values.
  uint32_t to = 0;
  float fraction = 0;
  float cubic_seconds = 0;  // The span's length if it is on a spline, and otherwise 0.
};

// The times of keys. Tracks with the same times share one, so that it is searched once.
struct Timeline {
  enum class Kind : uint8_t { kLinear, kStep, kCubic };

  KeySpan Seek(float seconds) const {
    // The last key that is not after `seconds`. Lanes are at unrelated times, so a search with
    // branches would be mispredicted at every step.
    size_t key = 0;
    for (size_t left = times.size(); left > 1; left -= left / 2) {
      key += times[key + left / 2] <= seconds ? left / 2 : 0;
    }
    const auto from = static_cast<uint32_t>(kind == Kind::kCubic ? 3 * key + 1 : key);
    if (kind == Kind::kStep || key + 1 == times.size() || seconds <= times[key])
      return {from, from};
    const float length = times[key + 1] - times[key];
    const float fraction = (seconds - times[key]) / length;
    return kind == Kind::kCubic ? KeySpan{from, from + 3, fraction, length}
                                : KeySpan{from, from + 1, fraction};
  }

  std::vector<float> times = {0};
  Kind kind = Kind::kLinear;
};

struct Track {
  const KeyValue* values = nullptr;
  const Timeline* timeline = nullptr;  // Null if there is only the one value.
};

// The three parts of a bone's transform.
enum class Part : uint8_t { kRotation, kTranslation, kScale };
inline constexpr size_t kParts = 3;

struct Clip {
  struct Curve {
    uint32_t parameter;
    Track track;
  };

  // Null if the clip has no curve for it.
  const Track* FindCurve(uint32_t parameter) const {
    const auto curve = std::ranges::lower_bound(curves, parameter, {}, &Curve::parameter);
    return curve != curves.end() && curve->parameter == parameter ? &curve->track : nullptr;
  }

  uint32_t number = 0;
  float seconds = 0;
  // For each part, a track for every bone. Those that the clip does not move have the rest value.
  std::array<std::vector<Track>, kParts> tracks;
  std::vector<Curve> curves;  // By rising parameter.
};

}  // namespace sinew

// Clips, compiled for sampling. They keep their source keys, and a rig's sessions share them.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "solvers/animation/timeline.h"
#include "solvers/batch/prefetcher.h"
#include "solvers/skeleton/pose.h"

namespace sinew {

// One value of a key. A vector or a curve leaves the last numbers at 0.
using KeyValue = std::array<float, 4>;

inline float Dot(const KeyValue& a, const KeyValue& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

struct Track {
  const KeyValue* values = nullptr;
  const Timeline* timeline = nullptr;  // Null if there is only the one value.
};

// A clip's rotations of up to 16 bones, with a bone in each lane. Characters are all at different
// moments, but the bones of one are at the same, so a sample is two keys that lie side by side.
struct Strip {
  struct Key {
    Rows<Quatf> rotations;
    // What a slerp to the next key needs to know of the arc: see NearArc.
    Rows<float> steady;
    Rows<float> rising;
  };

  // Null if no bone is keyed, and there is then one key. Null too, with no keys, if the tracks
  // cannot share one: they are then sought one by one.
  const Timeline* timeline = nullptr;
  std::vector<Key> keys;
  LaneMask still;  // The bones that have one value.
  BoneSpan bones;
};

// The three parts of a bone's transform.
enum class Part : uint8_t { kRotation, kTranslation, kScale };
inline constexpr std::array kEveryPart = {Part::kRotation, Part::kTranslation, Part::kScale};
inline constexpr size_t kParts = kEveryPart.size();

// A set of the kinds of event that a rig's clips have.
using ClipEventKinds = std::bitset<256>;

struct Clip {
  struct Event {
    float seconds;
    uint32_t kind;  // Among ClipLibrary::event_kinds.
  };

  struct Curve {
    uint32_t parameter;
    Track track;
  };

  const Track& track(Part part, BoneIndex bone) const {
    return tracks[static_cast<size_t>(part)][Number(bone)];
  }

  // Null if the clip has no curve for it.
  const Track* FindCurve(uint32_t parameter) const {
    const auto curve = std::ranges::lower_bound(curves, parameter, {}, &Curve::parameter);
    return curve != curves.end() && curve->parameter == parameter ? &curve->track : nullptr;
  }

  uint32_t number = 0;
  float seconds = 0;
  // For each part, a track for every bone. Those that the clip does not move have the rest value.
  std::array<std::vector<Track>, kParts> tracks;
  std::span<const Strip> strips;
  std::vector<Curve> curves;  // By rising parameter.
  std::vector<Event> events;
  ClipEventKinds event_kinds;
  std::optional<Track> travel;  // In character space.
};

// One number of a curve or a vector.
float SampleCurve(const Track& curve, float seconds, size_t component = 0);

inline Vec3d VectorAt(const Track& track, double seconds) {
  const auto at = static_cast<float>(seconds);
  return {SampleCurve(track, at, 0), SampleCurve(track, at, 1), SampleCurve(track, at, 2)};
}

// A moment of a clip. It remembers where that fell on the last timeline, which most tracks share.
struct Cursor {
  const KeySpan& On(const Timeline& timeline) {
    if (sought != &timeline) Seek(timeline);
    return span;
  }

  void Seek(const Timeline& timeline) {
    span = timeline.Seek(seconds);
    sought = &timeline;
  }

  void Place(const Clip& in, float at_seconds) {
    clip = &in;
    seconds = at_seconds;
    sought = nullptr;
  }

  // Starts to fetch the keys that it will need of a strip, if it is on that strip's timeline.
  void Fetch(const Strip& strip) const {
    if (strip.timeline != sought) return;
    const auto* first = reinterpret_cast<const CacheLine*>(&strip.keys[span.from]);
    constexpr size_t kLines = (sizeof(Strip::Key) + sizeof(Rows<Quatf>)) / sizeof(CacheLine);
#pragma GCC unroll 16
    for (size_t line = 0; line < kLines; ++line) Prefetch(first + line);
  }

  const Clip* clip;
  float seconds;
  const Timeline* sought;
  KeySpan span;
};

using Cursors = std::array<Cursor, kLanes>;

}  // namespace sinew

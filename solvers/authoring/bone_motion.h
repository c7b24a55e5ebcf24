// What clips do to a bone, for fitting limits to it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "solvers/animation/clip_library.h"
#include "solvers/animation/mix_kernel.h"

namespace sinew {

// One bone's motion in some clips, through the animator's own sampler.
class BoneMotion {
 public:
  BoneMotion(BoneIndex bone, const ClipLibrary& library, std::span<const Clip* const> clips)
      : bone_(bone), library_(library), clips_(clips), mask_(Number(bone) + 1, 1) {}

  // The lanes are evenly spaced times, from one key to just before the next.
  template <typename Value>
  struct Span {
    bool starts_clip;
    Rows<float> seconds;
    Rows<Value> values;
  };

  template <typename Value, typename Visit>
  void ForEachSpan(Part part, const Visit& visit) const {
    if (!library_.Moves(part, bone_)) return;
    const Timeline one_key;
    for (const Clip* clip : clips_) {
      const Timeline* timeline = clip->tracks[static_cast<size_t>(part)][Number(bone_)].timeline;
      const std::vector<float>& times = (timeline != nullptr ? *timeline : one_key).times;
      for (size_t key = 0; key < times.size(); ++key) {
        const float from = times[key];
        const float to = key + 1 < times.size() ? std::nextafter(times[key + 1], from) : from;
        Span<Value> span = {key == 0};
        for (size_t lane = 0; lane < kLanes; ++lane) {
          const float along = static_cast<float>(lane) / (kLanes - 1);
          span.seconds.row[0][lane] = std::min(from + (to - from) * along, to);
        }
        Sample(*clip, part, span);
        visit(span);
      }
    }
  }

 private:
  template <typename Value>
  void Sample(const Clip& clip, Part part, Span<Value>& span) const {
    Pass pass = {};
    for (size_t lane = 0; lane < kLanes; ++lane)
      pass.at.Place(lane, clip, span.seconds.row[0][lane]);
    LayerMix layer = {.passes = {&pass, 1}, .mask = mask_.data()};
    std::ranges::fill(layer.share.row[0], 1.0F);
    const Mix mix = {.layers = {&layer, 1}};
    const KeyValue& rest = library_.rest(part, bone_);
    if constexpr (std::is_same_v<Value, Quatf>) {
      MixRotation(mix, bone_, rest, LaneMask::All(), span.values);
    } else {
      (part == Part::kScale ? MixScale : MixTranslation)(mix, bone_, rest, LaneMask::All(),
                                                         span.values);
    }
  }

  BoneIndex bone_;
  const ClipLibrary& library_;
  std::span<const Clip* const> clips_;
  std::vector<float> mask_;
};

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

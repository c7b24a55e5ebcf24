#include "solvers/animation/strips.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "solvers/animation/clip_sampler.h"

namespace sinew {
namespace {

// A strip is sparse if it holds more than this many rotations for each that its tracks have.
constexpr uint64_t kMostPadding = 2;

uint64_t MostSparseKeys(uint64_t keys) {
  constexpr uint64_t kNotWorthSaving = 2048;
  return keys / kLanes + std::min(keys, kNotWorthSaving);
}

// Every time of every track. Nothing if they cannot share those.
std::optional<std::vector<float>> CommonTimes(const std::vector<const Timeline*>& timelines) {
  if (timelines.empty()) return std::vector<float>{0};
  std::vector<float> common;
  for (const Timeline* timeline : timelines) {
    if (timeline->kind() != Timeline::Kind::kLinear) return std::nullopt;
    std::vector<float> both;
    std::ranges::set_union(common, timeline->times(), std::back_inserter(both));
    common = std::move(both);
  }
  // Two equal times make a jump, whose first side no sample gives.
  const bool loses_a_jump = std::ranges::any_of(timelines, [&](const Timeline* timeline) {
    const std::vector<float>& times = timeline->times();
    return times != common && std::ranges::adjacent_find(times) != times.end();
  });
  if (loses_a_jump) return std::nullopt;
  return common;
}

void FillLane(const Clip& clip, size_t lane, Strip& strip) {
  const BoneIndex bone = strip.bones[lane];
  const Track& track = clip.track(Part::kRotation, bone);
  const size_t count = strip.keys.size();
  if (track.timeline == nullptr || track.timeline == strip.timeline) {
    for (size_t key = 0; key < count; ++key) {
      const KeyValue& value = track.values[track.timeline == nullptr ? 0 : key];
      strip.keys[key].rotations.Set(lane, std::bit_cast<Quatf>(value));
    }
    return;
  }
  for (size_t first = 0; first < count; first += kLanes) {
    const auto seconds_of = [&](size_t i) {
      return strip.timeline->times()[std::min(first + i, count - 1)];
    };
    const Rows<Quatf> samples = ClipSampler(clip, seconds_of).Rotation(bone);
    for (size_t key = first; key < std::min(first + kLanes, count); ++key) {
      strip.keys[key].rotations.Set(lane, samples.Get(key - first));
    }
  }
}

}  // namespace

StripMaker::StripMaker(uint64_t keys, TimelinePool& timelines)
    : timelines_(timelines), sparse_keys_left_(MostSparseKeys(keys)) {}

uint64_t StripMaker::MostBytes(uint64_t keys) {
  return (kMostPadding * keys / kLanes + MostSparseKeys(keys)) * sizeof(Strip::Key);
}

Strip StripMaker::Make(const Clip& clip, BoneSpan bones) {
  Strip strip = {.bones = bones};
  std::vector<const Timeline*> own;
  uint64_t own_keys = 0;
  for (size_t lane = 0; lane < bones.size(); ++lane) {
    const Timeline* timeline = clip.track(Part::kRotation, bones[lane]).timeline;
    strip.still |= LaneMask::If(timeline == nullptr, lane);
    if (timeline == nullptr) continue;
    own.push_back(timeline);
    own_keys += timeline->times().size();
  }
  std::optional<std::vector<float>> times = CommonTimes(own);
  if (!times) return strip;
  if (own_keys > 0 && times->size() * kLanes > kMostPadding * own_keys) {
    if (times->size() > sparse_keys_left_) return strip;
    sparse_keys_left_ -= times->size();
  }

  Strip::Key blank = {};
  blank.rotations.Fill({});
  strip.keys.resize(times->size(), blank);
  if (!own.empty()) strip.timeline = timelines_.Intern(Timeline(*std::move(times)));
  for (size_t lane = 0; lane < bones.size(); ++lane) FillLane(clip, lane, strip);
  for (size_t key = 0; key + 1 < strip.keys.size(); ++key) {
    MeasureArcs(strip.keys[key + 1].rotations, strip.keys[key]);
  }
  return strip;
}

}  // namespace sinew

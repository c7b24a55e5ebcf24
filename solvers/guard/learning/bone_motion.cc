#include "solvers/guard/learning/bone_motion.h"

#include <cmath>

#include "solvers/animation/clip_sampler.h"

namespace sinew {
namespace {

const Timeline* TimelineOf(const Clip& clip, Part part, BoneIndex bone) {
  return clip.track(part, bone).timeline;
}

// Fewer, the more keys there are.
double MostSamplesForEachKey(BoneIndex bone, Part part, ClipList clips) {
  constexpr double kEnoughSamples = 20'000;
  double keys = 1;
  for (const Clip* clip : clips) {
    const Timeline* timeline = TimelineOf(*clip, part, bone);
    if (timeline != nullptr) keys += static_cast<double>(timeline->times().size());
  }
  return std::clamp(kEnoughSamples / keys, 1.0, 16.0);
}

void AddSampleTimes(const Timeline* timeline, double most_for_each_key,
                    std::vector<float>& seconds) {
  constexpr double kSamplesPerSecond = 50;
  const Timeline one_key;
  const Timeline& keys = timeline != nullptr ? *timeline : one_key;
  const std::vector<float>& times = keys.times();
  for (size_t key = 0; key + 1 < times.size(); ++key) {
    const float length = times[key + 1] - times[key];
    const double wanted =
        std::max(length * kSamplesPerSecond, keys.kind() == Timeline::Kind::kCubic ? 4. : 1.);
    const int count = static_cast<int>(std::min(wanted, most_for_each_key));
    for (int i = 0; i < count; ++i) {
      seconds.push_back(times[key] + length * static_cast<float>(i) / static_cast<float>(count));
    }
    // Two equal times make a jump, and the first of those keys is only ever approached.
    if (key + 2 < times.size() && times[key + 2] == times[key + 1]) {
      seconds.push_back(std::nextafter(times[key + 1], times[key]));
    }
  }
  seconds.resize((seconds.size() / kLanes + 1) * kLanes, times.back());
}

}  // namespace

std::vector<const Clip*> AllClips(const ClipLibrary& library) {
  std::vector<const Clip*> clips;
  for (const Clip& clip : library.clips()) clips.push_back(&clip);
  return clips;
}

template <typename Value>
TrackSamples<Value> TrackSamples<Value>::Of(BoneIndex bone, Part part, const ClipLibrary& library,
                                            ClipList clips) {
  TrackSamples samples;
  if (clips.empty() || !library.Moves(part, bone)) return samples;
  const double most_for_each_key = MostSamplesForEachKey(bone, part, clips);
  for (const Clip* clip : clips) {
    AddSampleTimes(TimelineOf(*clip, part, bone), most_for_each_key, samples.seconds);
    for (size_t i = samples.values.size() * kLanes; i < samples.seconds.size(); i += kLanes) {
      ClipSampler sampler(*clip, [&](size_t lane) { return samples.seconds[i + lane]; });
      if constexpr (std::is_same_v<Value, Quatf>) {
        samples.values.push_back(sampler.Rotation(bone));
      } else {
        samples.values.push_back(sampler.Vector(part, bone));
      }
    }
    samples.clip_ends.push_back(samples.values.size());
  }
  return samples;
}

template struct TrackSamples<Quatf>;
template struct TrackSamples<Vec3f>;

double SustainedSpeed(std::span<const float> seconds, std::span<const double> steps) {
  constexpr double kWindowSeconds = 0.5;
  double fastest = 0;
  double way = 0;
  size_t first = 0;
  for (size_t last = 1; last < seconds.size(); ++last) {
    way += steps[last];
    while (first + 1 < last && seconds[last] - seconds[first + 1] >= kWindowSeconds) {
      way -= steps[++first];
    }
    // A clip that is shorter than the window may loop.
    const double least = std::clamp<double>(seconds.back(), kWindowSeconds / 2, kWindowSeconds);
    fastest = std::max(fastest, way / std::max<double>(seconds[last] - seconds[first], least));
  }
  return fastest;
}

}  // namespace sinew

#include "solvers/animation/lap.h"

#include <algorithm>
#include <array>
#include <limits>

#include "solvers/animation/clip_sampler.h"

namespace sinew {
namespace {

// When the keys of a clip's changing tracks fall. Curves count only in a clip that moves no bone.
struct KeyTimes {
  explicit KeyTimes(const Clip& clip) {
    for (const std::vector<Track>& tracks : clip.tracks) {
      for (const Track& track : tracks) Add(track);
    }
    if (any()) return;
    for (const Clip::Curve& curve : clip.curves) Add(curve.track);
  }

  void Add(const Track& track) {
    if (track.timeline == nullptr || track.timeline->times().size() < 2) return;
    const std::vector<float>& times = track.timeline->times();
    first = std::min(first, times.front());
    last = std::max(last, times.back());
    spacing =
        std::min(spacing, (times.back() - times.front()) / static_cast<float>(times.size() - 1));
    are_steps = are_steps && track.timeline->kind() == Timeline::Kind::kStep;
  }

  bool any() const { return first <= last; }

  float first = std::numeric_limits<float>::infinity();
  float last = 0;
  float spacing = std::numeric_limits<float>::infinity();  // The mean in the densest track.
  bool are_steps = true;
};

// Whether a time without keys is one frame. Anything longer is a wait that the animator meant.
// Keys that are more than `longest` apart are poses rather than frames.
bool IsOneFrame(double gap, const KeyTimes& keys, double longest) {
  constexpr double kSlowestUsualFrame = 1.0 / 12;
  constexpr double kRounding = 1.02;
  return gap <=
         kRounding * std::max<double>(kSlowestUsualFrame, std::min<double>(keys.spacing, longest));
}

// How far a pose moves across a clip's seam, and in as much time on either side of it.
struct SeamMotion {
  double across = 0;
  double beside = 0;
};

SeamMotion MeasureSeam(const Clip& clip, const Lap::Seam& seam) {
  const double gap = clip.seconds - seam.last_key + seam.first_key;
  const std::array<double, 4> times = {seam.last_key - gap, seam.last_key, seam.first_key,
                                       seam.first_key + gap};
  ClipSampler sampler(clip, [&](size_t lane) { return times[lane % times.size()]; });
  // For each part, the squared distance from each time to the next.
  std::array<std::array<double, 3>, kParts> squares = {};
  for (size_t bone = 0; bone < clip.tracks[0].size(); ++bone) {
    const TransformRows local = sampler.Sample(static_cast<BoneIndex>(bone));
    for (size_t i = 0; i < 3; ++i) {
      const Transformd from = local.Get(i);
      const Transformd to = local.Get(i + 1);
      const Quatd turn = Inverse(from.rotation) * to.rotation;
      const std::array<Vec3d, kParts> moves = {
          {{turn.x, turn.y, turn.z}, to.translation - from.translation, to.scale - from.scale}};
      for (size_t part = 0; part < kParts; ++part) {
        if (clip.tracks[part][bone].timeline == nullptr) continue;
        squares[part][i] += Dot(moves[part], moves[part]);
      }
    }
  }
  // Their units differ, so the first part that moves decides.
  constexpr double kNoise = 1e-12;
  for (const auto& [before, across, after] : squares) {
    if (before + across + after < kNoise) continue;
    return {std::sqrt(across), (std::sqrt(before) + std::sqrt(after)) / 2};
  }
  return {};
}

// Whether the first key is the frame that would follow the last. It is not if it repeats the last,
// or if the clip jumps back to it from far away.
bool FollowsOn(const Clip& clip, const Lap::Seam& seam) {
  const SeamMotion motion = MeasureSeam(clip, seam);
  if (seam.holds) return motion.across > 1e-6;
  return motion.across > motion.beside / 3 && motion.across < motion.beside * 4;
}

}  // namespace

Lap FindLap(const Clip& clip, double from, double seconds) {
  const Lap whole = {.start = from, .seconds = seconds};
  const KeyTimes keys(clip);
  const double end = from + seconds;
  if (!keys.any() || keys.first >= end || !IsOneFrame(keys.first, keys, clip.seconds / 4.0))
    return whole;
  const float last = std::min(keys.last, clip.seconds);
  // Time after the last key was asked for, so it is likelier to be a wait.
  if (!IsOneFrame(end - last, keys, clip.seconds / 8.0)) return whole;

  const Lap::Seam seam = {last, keys.first, keys.are_steps};
  const bool has_gap = clip.seconds - last + keys.first > 1e-5;
  if (seconds == clip.seconds && has_gap && FollowsOn(clip, seam)) {
    return {.seconds = seconds, .seam = seam};
  }
  return keys.first > from ? Lap{.start = keys.first, .seconds = end - keys.first} : whole;
}

bool IsMotionless(const Clip& clip) { return clip.seconds == 0 || !KeyTimes(clip).any(); }

}  // namespace sinew

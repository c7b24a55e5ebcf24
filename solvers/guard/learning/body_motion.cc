#include "solvers/guard/learning/body_motion.h"

#include <algorithm>
#include <cmath>

#include "solvers/guard/guard_kernel.h"
#include "solvers/guard/learning/bone_motion.h"
#include "solvers/math/series.h"

namespace sinew {
namespace {

constexpr double kFramesPerSecond = 30;
// A body is down if it leans more, or its head is lower. A deep crouch has 50 degrees and 0.55.
constexpr double kDownLeanDegrees = 75;
constexpr double kDownHeadInHeights = 0.42;
constexpr double kTravelInHeights = 0.4;

bool IsDown(const BodyMotion::Posture& posture, const BodyShape& shape) {
  return posture.lean_degrees > kDownLeanDegrees ||
         posture.head < kDownHeadInHeights * shape.height;
}

BodyMotion::Posture MedianOf(std::vector<BodyMotion::Posture> postures) {
  using Posture = BodyMotion::Posture;
  const auto median = [&](double Posture::* field) {
    const auto middle = postures.begin() + std::ssize(postures) / 2;
    std::ranges::nth_element(postures, middle, {}, field);
    return (*middle).*field;
  };
  return {median(&Posture::lean_degrees), median(&Posture::hips), median(&Posture::head)};
}

template <typename Step>
double SpeedOf(const BodyMotion& motion, const Step& step) {
  std::vector<float> seconds = {0};
  std::vector<double> steps = {0};
  for (size_t i = 1; i < motion.frames.size(); ++i) {
    seconds.push_back(static_cast<float>(static_cast<double>(i) * motion.frame_seconds));
    steps.push_back(step(motion.frames[i - 1], motion.frames[i]));
  }
  return SustainedSpeed(seconds, steps);
}

// The last bone of `locals`, in the space of the first one's parent.
Transformd Composed(std::span<const TransformRows> locals, size_t lane) {
  Transformd frame = locals.back().Get(lane);
  for (size_t i = locals.size() - 1; i-- > 0;) frame = Compose(locals[i].Get(lane), frame);
  return frame;
}

}  // namespace

void BodyMotion::Posture::Extend(const Posture& other) {
  lean_degrees = std::max(lean_degrees, other.lean_degrees);
  hips = std::min(hips, other.hips);
  head = std::min(head, other.head);
}

BodyMotion::Posture BodyMotion::PostureOf(const Placement& frame, const BodyShape& shape) {
  return {DegreesBetween(frame.trunk(), shape.up), Dot(frame.hips, shape.up) - shape.floor,
          Dot(frame.head, shape.up) - shape.floor};
}

BodyMotion BodyMotion::Of(std::vector<Placement> frames, double frame_seconds,
                          const BodyShape& shape) {
  BodyMotion motion = {std::move(frames), frame_seconds};
  std::vector<Posture> postures;
  for (const Placement& frame : motion.frames) {
    motion.extreme.Extend(postures.emplace_back(PostureOf(frame, shape)));
    const double strayed = Length(Cross(frame.hips - shape.rest.hips, shape.up));
    motion.travels |= strayed > kTravelInHeights * shape.height;
  }
  motion.sustained = MedianOf(postures);
  motion.sustained.Extend(postures.back());
  motion.goes_down = IsDown(motion.extreme, shape);
  motion.ends_down = IsDown(postures.back(), shape);
  motion.speed = SpeedOf(motion, [](const Placement& a, const Placement& b) {
    return std::max(Length(b.hips - a.hips), Length(b.head - a.head));
  });
  motion.degrees_per_second = SpeedOf(motion, [](const Placement& a, const Placement& b) {
    return DegreesOf(b.rotation * Inverse(a.rotation));
  });
  return motion;
}

BodyMotion BodyMotion::Of(const Clip& clip, size_t most_frames, const BodyShape& shape) {
  constexpr Range kSane = {-1e10, 1e10};  // Scales can multiply to anything.
  if (clip.tracks[0].empty()) return Of({shape.rest}, 0, shape);  // The rig has too many keys.
  const size_t last =
      std::min(static_cast<size_t>(std::ceil(clip.seconds * kFramesPerSecond)), most_frames - 1);
  const double frame_seconds = last > 0 ? clip.seconds / static_cast<double>(last) : 0;
  std::vector<Placement> frames;
  std::vector<TransformRows> locals(shape.to_head.size());
  double most_twist = 0;
  for (size_t first = 0; first <= last; first += kLanes) {
    ClipSampler sampler(clip, [&](size_t lane) {
      return static_cast<double>(std::min(first + lane, last)) * frame_seconds;
    });
    std::array<double, kLanes> twists = {};
    auto spine = shape.spine.begin();
    for (size_t i = 0; i < locals.size(); ++i) {
      locals[i] = sampler.Sample(shape.to_head[i]);
      if (spine == shape.spine.end() || spine->bone != shape.to_head[i]) continue;
      Rows<Vec3f> parts;
      MeasureParts((spine++)->range, locals[i].rotation, parts);
      for (size_t lane = 0; lane < kLanes; ++lane) twists[lane] += parts.Get(lane).z;
    }
    for (size_t lane = 0; lane < kLanes && first + lane <= last; ++lane) {
      const Transformd hips = Composed(std::span(locals).first(shape.to_hips.size()), lane);
      const Vec3d head = Composed(locals, lane).translation;
      if (!kSane.Holds(hips.translation) || !kSane.Holds(head) || std::isnan(hips.rotation.w)) {
        continue;
      }
      frames.push_back({hips.translation, hips.rotation, head});
      most_twist = std::max(most_twist, std::abs(twists[lane]));
    }
  }
  if (frames.empty()) frames.push_back(shape.rest);
  BodyMotion motion = Of(std::move(frames), frame_seconds, shape);
  motion.twist_degrees = most_twist / kRadiansPerDegree;
  return motion;
}

}  // namespace sinew

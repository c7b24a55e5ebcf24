#include "solvers/guard/learning/learned_body.h"

#include <algorithm>
#include <array>

#include "solvers/math/series.h"

namespace sinew {
namespace {

constexpr size_t kMostBodyFrames = 100'000;  // Of all clips.
constexpr size_t kMostLayeredFrames = 600;

// Lengths are shares of the body's height, unless they say otherwise. The regions' margin has room
// for a pelvis that grounding sinks on stairs. A tall person's is no wider than an average one's.
constexpr double kRegionMargin = 0.17;
constexpr double kPersonsMarginMetres = 0.27;
constexpr double kTallestPersonMetres = 2.2;
constexpr double kMarginOfLegs = 0.35;       // The hips', at most.
constexpr double kMarginBeyondLayers = 0.4;  // Of the head's own.

// A body may always lean this far beyond its clips, up to an angle that no one takes for lying.
constexpr double kLeanMarginDegrees = 25;
constexpr double kUprightDegrees = 57;
constexpr double kLeastLeanMarginDegrees = 8;
// And it may sink to these shares of the hips' and the head's heights at rest.
constexpr double kUprightHips = 0.42;
constexpr double kUprightHead = 0.47;
constexpr double kLeastSinking = 0.07;

constexpr double kFadeSeconds = 0.3;  // A cross-fade, and a late packet.
constexpr double kLeastBriefSeconds = 1;
constexpr double kRollSeconds = 0.75;

// A cross-fade of the default length can take a body from standing to lying, or half way round.
constexpr double kLeastHeightsPerSecond = 4;
constexpr double kLeastSpinDegrees = 900;
// A gaze turns the head by up to 90 degrees beyond a clip's.
constexpr double kLeastTwistDegrees = 135;
constexpr double kTwistMarginDegrees = 30;

// Frames with the hips at these heights, up to `stray` from their place, and the trunk leaning up
// to so many degrees each way.
BodyMotion PersonsMotion(const BodyShape& shape, std::span<const double> heights, double stray,
                         std::span<const double> leans) {
  const Vec3d across = Cross(shape.up, shape.forward);
  const std::array<Vec3d, 4> ways = {shape.forward, across, shape.forward * -1, across * -1};
  const double standing = Dot(shape.rest.hips, shape.up) - shape.floor;
  std::vector<Placement> frames;
  for (const double height : heights) {
    for (const Vec3d& way : ways) {
      const Placement moved =
          shape.rest.Shifted(shape.up * ((height - 1) * standing) + way * stray);
      for (const double degrees : leans) {
        for (const Vec3d& axis : ways) {
          frames.push_back(moved.Turned(AboutAxis(axis, degrees * kRadiansPerDegree)));
        }
      }
    }
  }
  // A rest pose that hangs below the root is most likely sent standing on it.
  for (size_t i = 0, count = frames.size(); i < count; ++i) {
    frames.push_back(frames[i].Shifted(shape.up * -shape.floor));
  }
  frames.push_back(shape.rest);
  BodyMotion motion = BodyMotion::Of(std::move(frames), 0, shape);
  motion.speed = motion.degrees_per_second = 0;  // The frames are in no order.
  return motion;
}

std::vector<BodyMotion> PersonsMotions(const BodyShape& shape) {
  std::vector<BodyMotion> motions = {
      PersonsMotion(shape, std::array{0.5, 0.8, 1.15}, 0.15 * shape.height, std::array{0.0, 35.0}),
      PersonsMotion(shape, std::array{0.1, 1.5}, 0.3 * shape.height, std::array{0.0, 45.0, 90.0})};
  motions[0].goes_down = false;
  motions[1].extreme.lean_degrees = 180;
  return motions;
}

}  // namespace

BodyLearner::BodyLearner(const BodyShape& shape, const ClipLibrary& library, const Margins& margins,
                         const Compiler& compiler)
    : shape_(shape),
      library_(library),
      speed_factor_(margins.speed_factor),
      rest_(BodyMotion::Of({shape.rest}, 0, shape)) {
  head_margin_ = kRegionMargin * shape.height;
  if (shape.height < compiler.Metres(kTallestPersonMetres)) {
    head_margin_ = std::min<double>(head_margin_, compiler.Metres(kPersonsMarginMetres));
  }
  hips_margin_ = std::clamp(kMarginOfLegs * rest_.extreme.hips, head_margin_ / 2, head_margin_);
  if (library.clips().empty()) {
    motions_ = PersonsMotions(shape);
    return;
  }
  ClipSampler sampler(library, compiler.skeleton().bone_count());
  const size_t most_frames = std::max(kMostBodyFrames / library.clips().size(), kLanes);
  for (const Clip& clip : library.clips()) {
    motions_.push_back(BodyMotion::Of(clip, most_frames, shape, sampler));
  }
}

BodyLearner::Motions BodyLearner::MotionsOf(ClipList clips) const {
  std::vector<bool> chosen(motions_.size(), clips.empty());
  for (const Clip* clip : clips) chosen[static_cast<size_t>(clip - library_.clips().data())] = true;
  Motions motions;
  for (size_t i = 0; i < motions_.size(); ++i) {
    if (chosen[i]) motions.push_back(&motions_[i]);
  }
  return motions;
}

BodyLimits BodyLearner::ForAnyStance(ClipList clips) const {
  return Learn(MotionsOf(clips), false, true);
}

BodyLimits BodyLearner::ForStance(const v1::Guard::Stance& stance, const Path& path,
                                  Problems& problems) const {
  std::vector<const Clip*> clips;
  for (int i = 0; i < stance.clips_size() && !(library_.clips().empty() && stance.has_body());
       ++i) {
    const Clip* clip = library_.Resolve(stance.clips(i), path.Item("clips", i), problems);
    if (clip != nullptr) clips.push_back(clip);
  }
  return Learn(MotionsOf(clips), true, clips.empty());
}

BodyLimits BodyLearner::Learn(Motions motions, bool may_stay_down, bool with_rest) const {
  Motions lasting;
  for (const BodyMotion* motion : motions) {
    const bool stays_down = may_stay_down && motion->ends_down;
    if (stays_down || !(motion->goes_down || motion->travels)) lasting.push_back(motion);
  }
  // A body that only ever swims has nowhere else to be.
  if (lasting.empty()) lasting = motions;
  if (with_rest) {
    lasting.insert(lasting.begin(), &rest_);
    motions.push_back(&rest_);
  }
  const Placement& home = lasting.front()->frames.back();

  BodyMotion::Posture sustained;
  BodyMotion::Posture extreme;
  for (const BodyMotion* motion : lasting) {
    sustained.Extend(motion->sustained);
    extreme.Extend(motion->extreme);
  }
  BodyLimits limits;
  const double upright = std::min(extreme.lean_degrees + kLeanMarginDegrees, kUprightDegrees);
  limits.lasting = RegionsAbout(lasting, home, extreme);
  limits.lasting.max_lean_degrees =
      std::min(std::max(upright, sustained.lean_degrees + kLeastLeanMarginDegrees), 180.0);
  limits.lasting.hips.min_height =
      std::min(shape_.floor + kUprightHips * rest_.extreme.hips, FloorUnder(sustained.hips));
  limits.lasting.head.min_height =
      std::min(shape_.floor + kUprightHead * rest_.extreme.head, FloorUnder(sustained.head));

  for (const BodyMotion* motion : motions) {
    extreme.Extend(motion->extreme);
    limits.max_speed = std::max(limits.max_speed, motion->speed);
    limits.max_degrees_per_second =
        std::max(limits.max_degrees_per_second, motion->degrees_per_second);
    limits.max_twist_degrees = std::max(limits.max_twist_degrees, motion->twist_degrees);
  }
  limits.brief = RegionsAbout(motions, home, extreme);
  limits.brief.max_lean_degrees = std::min(extreme.lean_degrees + kLeastLeanMarginDegrees, 180.0);
  limits.brief.hips.min_height = FloorUnder(extreme.hips);
  limits.brief.head.min_height = FloorUnder(extreme.head);
  limits.brief_seconds = kRollSeconds;
  if (library_.clips().empty()) {
    limits.brief.head.min_height = limits.brief.hips.min_height;
  } else {
    limits.brief_seconds = std::clamp(SecondsOutside(motions, limits.lasting) + kFadeSeconds,
                                      kLeastBriefSeconds, kSecondsRange.max);
  }
  limits.max_speed = std::clamp(speed_factor_ * limits.max_speed,
                                kLeastHeightsPerSecond * shape_.height, kExtentRange.max);
  limits.max_degrees_per_second = std::clamp(speed_factor_ * limits.max_degrees_per_second,
                                             kLeastSpinDegrees, kTurnSpeedRange.max);
  limits.max_twist_degrees =
      std::max(limits.max_twist_degrees + kTwistMarginDegrees, kLeastTwistDegrees);
  return limits;
}

EnvelopeLimits BodyLearner::RegionsAbout(const Motions& motions, const Placement& home,
                                         BodyMotion::Posture& extreme) const {
  Outline hips;
  Outline head;
  Outline trunk;
  size_t frame_count = 0;
  for (const BodyMotion* motion : motions) {
    hips.Add(motion->hips);
    head.Add(motion->head);
    trunk.Add(motion->trunk);
    frame_count += motion->frames.size();
  }

  Outline layered;
  const std::vector<Vec3d> trunks = trunk.Points();
  const size_t stride = frame_count / kMostLayeredFrames + 1;
  for (const BodyMotion* motion : motions) {
    for (size_t i = 0; i < motion->frames.size(); i += stride) {
      Placement frame = motion->frames[i];
      for (const Vec3d& upper : trunks) {
        frame.head = frame.hips + Rotate(frame.rotation, upper);
        layered.Add(frame.head);
        extreme.Extend(BodyMotion::PostureOf(frame, shape_));
      }
    }
  }
  // Few layers are as far apart as the farthest, so those get a smaller margin.
  for (const Vec3d& point : layered.Points()) {
    const Vec3d way = home.head - point;
    head.Add(point +
             Normalized(way) * std::min(Length(way), (1 - kMarginBeyondLayers) * head_margin_));
  }

  const auto region = [](const Vec3d& first, const Outline& outline, double margin) {
    RegionLimits limits = {outline.Points(), margin};
    limits.points.insert(limits.points.begin(), first);
    return limits;
  };
  return {region(home.hips, hips, hips_margin_), region(home.head, head, head_margin_)};
}

// A little under a height, but not under the floor unless the height itself is.
double BodyLearner::FloorUnder(double height) const {
  const double sinking = kLeastSinking * shape_.height;
  return shape_.floor +
         (height > 0 ? std::max(height - sinking, height / 2) : height - sinking / 2);
}

// As the body guard counts it.
double BodyLearner::SecondsOutside(const Motions& motions, const EnvelopeLimits& lasting) const {
  const Envelope envelope = lasting.View(shape_.up);
  double most = 0;
  for (const BodyMotion* motion : motions) {
    double used = 0;
    for (const Placement& frame : motion->frames) {
      const bool inside = envelope.Measure(frame).IsWithin(0, 0);
      used = std::max(used + (inside ? -1 : 1) * motion->frame_seconds, 0.0);
      most = std::max(most, used);
    }
  }
  return most;
}

}  // namespace sinew

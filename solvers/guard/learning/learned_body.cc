#include "solvers/guard/learning/learned_body.h"

#include <algorithm>
#include <array>
#include <random>

#include "solvers/guard/learning/point_cover.h"
#include "solvers/math/series.h"

namespace sinew {
namespace {

constexpr size_t kMostBodyFrames = 100'000;  // Of all clips.
constexpr size_t kMostMixes = 30'000;

// Lengths are shares of the body's height, unless they say otherwise. The regions' margin has room
// for a pelvis that grounding sinks on stairs. A tall person's is no wider than an average one's.
constexpr double kRegionMargin = 0.17;
constexpr double kPersonsMarginMetres = 0.27;
constexpr double kTallestPersonMetres = 2.2;
// These are shares of that margin: how far a clip's frame, and a mix of clips, may be from a point.
// A mix is only an estimate, and few are as far out as the farthest, so its point is drawn in.
constexpr double kFrameSpacing = 0.15;
constexpr double kMixSpacing = 0.5;
constexpr double kMixInward = 0.2;

// A body may always lean this far beyond its clips, up to an angle that no one takes for lying.
constexpr double kLeanMarginDegrees = 25;
constexpr double kUprightDegrees = 57;
constexpr double kLeastLeanMarginDegrees = 8;
// And it may sink to these shares of the hips' and the head's heights at rest.
constexpr double kUprightHips = 0.42;
constexpr double kUprightHead = 0.47;
constexpr double kLastingSinking = 0.07;
constexpr double kBriefSinking = 0.15;

constexpr double kFadeSeconds = 0.3;  // A cross-fade, and a late packet.
constexpr double kLeastBriefSeconds = 1;
constexpr double kRollSeconds = 0.75;

// A cross-fade of the default length can take a body from standing to lying, or half way round.
constexpr double kLeastHeightsPerSecond = 4;
constexpr double kLeastSpinDegrees = 900;
// A gaze turns the head by up to 90 degrees beyond a clip's.
constexpr double kLeastTwistDegrees = 135;
constexpr double kTwistMarginDegrees = 30;

// In the frame of the hips. This is what a layer from the spine up takes from its clip.
Vec3d TrunkOnHips(const Placement& frame) { return Rotate(Inverse(frame.rotation), frame.trunk()); }

// Near to what mixing each bone gives.
Placement CrossFade(const Placement& from, const Placement& to, double share) {
  const Quatd turn = to.rotation * Inverse(from.rotation);
  const Vec3d axis = Normalized({turn.x, turn.y, turn.z}) * (turn.w < 0 ? -1 : 1);
  const Quatd rotation =
      AboutAxis(axis, share * DegreesOf(turn) * kRadiansPerDegree) * from.rotation;
  const Vec3d hips = from.hips + (to.hips - from.hips) * share;
  const Vec3d way = TrunkOnHips(from) * (1 - share) + TrunkOnHips(to) * share;
  const double length = Length(from.trunk()) * (1 - share) + Length(to.trunk()) * share;
  return {hips, rotation, hips + Rotate(rotation, Normalized(way) * length)};
}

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
      PersonsMotion(shape, std::array{0.1, 1.5}, 0.3 * shape.height,
                    std::array{0.0, 60.0, 120.0, 180.0})};
  motions[0].goes_down = false;
  return motions;
}

}  // namespace

BodyLearner::BodyLearner(const BodyShape& shape, const ClipLibrary& library, const Margins& margins,
                         const Compiler& compiler)
    : shape_(shape),
      library_(library),
      speed_factor_(margins.speed_factor),
      rest_(BodyMotion::Of({shape.rest}, 0, shape)) {
  margin_ = kRegionMargin * shape.height;
  if (shape.height < compiler.Metres(kTallestPersonMetres)) {
    margin_ = std::min<double>(margin_, compiler.Metres(kPersonsMarginMetres));
  }
  if (library.clips().empty()) {
    motions_ = PersonsMotions(shape);
    return;
  }
  const size_t most_frames = std::max(kMostBodyFrames / library.clips().size(), kLanes);
  for (const Clip& clip : library.clips()) {
    motions_.push_back(BodyMotion::Of(clip, most_frames, shape));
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
  limits.lasting.hips.min_height = std::min(shape_.floor + kUprightHips * rest_.extreme.hips,
                                            FloorUnder(sustained.hips, kLastingSinking));
  limits.lasting.head.min_height = std::min(shape_.floor + kUprightHead * rest_.extreme.head,
                                            FloorUnder(sustained.head, kLastingSinking));

  for (const BodyMotion* motion : motions) {
    extreme.Extend(motion->extreme);
    limits.max_speed = std::max(limits.max_speed, motion->speed);
    limits.max_degrees_per_second =
        std::max(limits.max_degrees_per_second, motion->degrees_per_second);
    limits.max_twist_degrees = std::max(limits.max_twist_degrees, motion->twist_degrees);
  }
  limits.brief = RegionsAbout(motions, home, extreme);
  limits.brief.max_lean_degrees = std::min(extreme.lean_degrees + kLeastLeanMarginDegrees, 180.0);
  limits.brief.hips.min_height = FloorUnder(extreme.hips, kBriefSinking);
  limits.brief.head.min_height = FloorUnder(extreme.head, kBriefSinking);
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
  PointCover hips(home.hips);
  PointCover head(home.head);
  size_t frame_count = 0;
  // From coarse to fine, so that a search of the points soon finds one that is near.
  for (const double spacing : {kMixSpacing, kFrameSpacing}) {
    for (const BodyMotion* motion : motions) {
      for (const Placement& frame : motion->frames) {
        if (spacing < kMixSpacing && head.points().size() >= kMostRegionPoints / 2) break;
        hips.Add(frame.hips, spacing * margin_);
        head.Add(frame.head, spacing * margin_);
        ++frame_count;
      }
    }
  }

  // The standard fixes this generator's numbers, though not those of its distributions.
  std::minstd_rand random;
  const auto any_fade = [&] {
    const auto any_frame = [&]() -> const Placement& {
      const std::vector<Placement>& frames = motions[random() % motions.size()]->frames;
      return frames[random() % frames.size()];
    };
    const Placement& from = any_frame();
    if (random() % 2 == 0) return from;
    const Placement& to = any_frame();
    return CrossFade(from, to, static_cast<double>(1 + random() % 4) / 8);
  };
  for (size_t i = 0; i < std::min(kMostMixes, 10 * frame_count); ++i) {
    Placement mix = any_fade();
    if (i % 3 != 0) mix.head = mix.hips + Rotate(mix.rotation, TrunkOnHips(any_fade()));
    hips.Add(mix.hips, kMixSpacing * margin_, kMixInward * margin_);
    head.Add(mix.head, kMixSpacing * margin_, kMixInward * margin_);
    extreme.Extend(BodyMotion::PostureOf(mix, shape_));
  }
  return {{hips.points(), margin_}, {head.points(), margin_}};
}

// A little under a height, but not under the floor unless the height itself is.
double BodyLearner::FloorUnder(double height, double sinking) const {
  const double lowest = height > 0 ? height / 2 : height - kLastingSinking / 2 * shape_.height;
  return shape_.floor + std::max(height - sinking * shape_.height, lowest);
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

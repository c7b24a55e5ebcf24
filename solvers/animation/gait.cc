#include "solvers/animation/gait.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "solvers/math/series.h"

namespace sinew {
namespace {

// Lengths here are in legs' lengths. The limits were set on a game's walks, runs, strafes, attacks
// and falls, on a quadruped and on captures.
constexpr double kLeastSwing = 0.08;
constexpr double kStillSpeed = 0.15;  // In a second.
constexpr size_t kMostStrides = 16;

using FootPath = std::vector<Vec3d>;

std::vector<Vec3d> RestPlaces(const Skeleton& skeleton) {
  std::vector<Transformd> rest(skeleton.node_count());
  std::vector<Vec3d> places(skeleton.node_count());
  for (const BoneIndex bone : skeleton.tree_order()) {
    const std::optional<BoneIndex> parent = skeleton.parent(bone);
    rest[Number(bone)] =
        Compose(parent ? rest[Number(*parent)] : Transformd{}, skeleton.rest(bone));
    places[Number(bone)] = rest[Number(bone)].translation;
  }
  return places;
}

// Along the bones, from `foot` up to where its leg meets another's.
double LegLength(const Skeleton& skeleton, const std::vector<Vec3d>& places, const BonePath& feet,
                 BoneIndex foot) {
  double length = 0;
  const BonePath path = skeleton.PathTo(foot);
  for (size_t i = path.size() - 1; i > 0; --i) {
    const BoneIndex parent = path[i - 1];
    length += Length(places[Number(path[i])] - places[Number(parent)]);
    const auto meets = [&](BoneIndex other) {
      return other != foot && skeleton.IsBelow(other, parent);
    };
    if (std::ranges::any_of(feet, meets)) break;
  }
  return length;
}

// The feet's paths over one lap, as if the clip were in place.
class FootPaths {
 public:
  FootPaths(std::vector<FootPath> paths, const Vec3d& up)
      : paths_(std::move(paths)), count_(paths_[0].size() - 1), up_(up) {
    Vec3d travel;
    for (const FootPath& path : paths_) travel = travel + Level(path.back() - path.front());
    travel = travel * (1 / static_cast<double>(paths_.size() * count_));
    for (FootPath& path : paths_) {
      Vec3d sum;
      for (size_t i = 0; i <= count_; ++i) {
        path[i] = path[i] - travel * static_cast<double>(i);
        if (i < count_) sum = sum + path[i];
      }
      for (Vec3d& place : path) place = place - sum * (1 / static_cast<double>(count_));
      seam_ = std::max(seam_, Length(path.back() - path.front()));
    }
  }

  bool Stand(double seconds) const {
    const double most = kStillSpeed * seconds / static_cast<double>(count_);
    size_t still = 0;
    for (size_t i = 0; i < count_; ++i) {
      const auto is_still = [&](const FootPath& path) {
        return Length(path[i + 1] - path[i]) < most;
      };
      still += std::ranges::any_of(paths_, is_still) ? 1 : 0;
    }
    return 4 * still >= 3 * count_;
  }

  std::optional<Gait> FindGait(const Vec3d& forward) const {
    const auto swings = [&](const FootPath& path) {
      return 2 * Variance(path) >= kLeastSwing * kLeastSwing;
    };
    if (std::ranges::count_if(paths_, swings) < 2) return std::nullopt;
    const double strides = StrongestHarmonic();
    Vec3d travel;
    for (const FootPath& path : paths_) travel = travel + StanceTravel(path);
    const Vec3d ahead = Normalized(travel);

    // A planted foot goes back steadily, so a stride is several times the swing's amplitude.
    const auto bears = [&](const FootPath& path, double amplitude, double share) {
      return share > 0.6 && Dot(StanceTravel(path), ahead) / strides > 2 * amplitude;
    };
    if (std::optional<Gait> gait = GaitAlong(ahead, strides, bears)) return gait;
    // Legs without knees are as low on the way forward as on the way back.
    const auto is_pendulum = [](const FootPath& /*path*/, double /*amplitude*/, double share) {
      return share > 0.95;
    };
    return GaitAlong(forward, strides, is_pendulum);
  }

 private:
  struct Harmonic {
    Vec3d cosine;
    Vec3d sine;
  };

  Vec3d Level(const Vec3d& v) const { return v - up_ * Dot(v, up_); }

  double Variance(const FootPath& path) const {
    double sum = 0;
    for (size_t i = 0; i < count_; ++i) sum += Dot(Level(path[i]), Level(path[i]));
    return sum / static_cast<double>(count_);
  }

  // One term of the Fourier series of the level part of `path`.
  Harmonic HarmonicOf(const FootPath& path, double strides) const {
    const auto count = static_cast<double>(count_);
    // A quaternion holds the sine and cosine of half its angle.
    const Quatd step = AboutAxis({1, 0, 0}, 4 * std::numbers::pi * strides / count);
    Harmonic sum;
    double cosine = 2 / count;
    double sine = 0;
    for (size_t i = 0; i < count_; ++i) {
      sum = {sum.cosine + path[i] * cosine, sum.sine + path[i] * sine};
      const double next_sine = sine * step.w + cosine * step.x;
      cosine = cosine * step.w - sine * step.x;
      sine = next_sine;
    }
    return {Level(sum.cosine), Level(sum.sine)};
  }

  double StrongestHarmonic() const {
    // A capture that was not cut to loop can end anywhere in a stride.
    const size_t divisions = seam_ < 3 * kLeastSwing ? 1 : 8;
    const size_t most = std::min(kMostStrides, count_ / 5);
    std::pair<double, double> strongest = {0, 1};
    for (size_t i = divisions; i <= most * divisions; ++i) {
      const double strides = static_cast<double>(i) / static_cast<double>(divisions);
      double power = 0;
      for (const FootPath& path : paths_) {
        const Harmonic harmonic = HarmonicOf(path, strides);
        power += Dot(harmonic.cosine, harmonic.cosine) + Dot(harmonic.sine, harmonic.sine);
      }
      if (power > strongest.first) strongest = {power, strides};
    }
    return strongest.second;
  }

  // How far the body would go in a lap, if the foot were planted for the quarter that it is lowest.
  Vec3d StanceTravel(const FootPath& path) const {
    std::vector<std::pair<double, size_t>> heights;
    for (size_t i = 0; i < count_; ++i) heights.emplace_back(Dot(path[i] + path[i + 1], up_), i);
    std::ranges::sort(heights);
    heights.resize(count_ / 4);
    Vec3d sum;
    for (const auto& [height, i] : heights) sum = sum + Level(path[i] - path[i + 1]);
    return sum * (static_cast<double>(count_) / static_cast<double>(heights.size()));
  }

  // `steps(path, amplitude, share)` judges a foot by its harmonic along `ahead`, and by the share
  // of its level motion that this explains.
  template <typename Steps>
  std::optional<Gait> GaitAlong(const Vec3d& ahead, double strides, const Steps& steps) const {
    Gait gait = {.strides = strides};
    std::vector<double> amplitudes;
    Vec3d together;
    for (size_t foot = 0; foot < paths_.size(); ++foot) {
      const Harmonic harmonic = HarmonicOf(paths_[foot], strides);
      const Vec3d swing = {Dot(harmonic.cosine, ahead), Dot(harmonic.sine, ahead), 0};
      const double amplitude = Length(swing);
      if (amplitude < kLeastSwing ||
          !steps(paths_[foot], amplitude, amplitude * amplitude / 2 / Variance(paths_[foot]))) {
        continue;
      }
      gait.swings[foot] = {swing.x, swing.y};
      amplitudes.push_back(amplitude);
      together = together + swing;
    }
    if (amplitudes.size() < 2) return std::nullopt;
    // Feet that go together dodge, jump or fall.
    const bool take_turns =
        Length(together) < 0.8 * std::accumulate(amplitudes.begin(), amplitudes.end(), 0.0);
    const bool repeats = strides > 1.5 || seam_ < 0.75 * std::ranges::min(amplitudes);
    return take_turns && repeats ? std::optional(gait) : std::nullopt;
  }

  std::vector<FootPath> paths_;  // Each about its mean.
  size_t count_;                 // Of steps in time.
  Vec3d up_;
  double seam_ = 0;  // The farthest that a foot ends from where it starts.
};

BonePath FeetOf(const Compiler& compiler) {
  const std::optional<BoneIndex> left = compiler.roles.Find("leftFoot");
  const std::optional<BoneIndex> right = compiler.roles.Find("rightFoot");
  return left && right ? BonePath{*left, *right} : LowestEnds(compiler.skeleton(), compiler.up);
}

}  // namespace

BonePath LowestEnds(const Skeleton& skeleton, const Vec3d& up) {
  const std::vector<Vec3d> places = RestPlaces(skeleton);
  std::vector<bool> has_child(skeleton.bone_count());
  std::vector<std::pair<double, BoneIndex>> heights;
  for (size_t number = 0; number < skeleton.bone_count(); ++number) {
    const auto bone = static_cast<BoneIndex>(number);
    const std::optional<BoneIndex> parent = skeleton.parent(bone);
    if (!parent) continue;
    has_child[Number(*parent)] = true;
    const double height = Dot(places[number], up);
    if (std::isfinite(height)) heights.emplace_back(height, bone);
  }
  std::ranges::sort(heights);
  BonePath ends;
  for (const auto& [height, bone] : heights) {
    if (4 * height > 3 * heights.front().first + heights.back().first) break;
    // A leg has a hip and a knee above its foot, which a control bone has not.
    if (has_child[Number(bone)] || skeleton.PathTo(bone).size() < 3) continue;
    ends.push_back(bone);
    if (ends.size() == Gait::kMostFeet) break;
  }
  return ends;
}

double StridesBetween(const Gait& from, const Gait& to) {
  // The peak of the swings' cross-correlation is at the angle of this complex number.
  Vec3d sum;
  for (size_t foot = 0; foot < Gait::kMostFeet; ++foot) {
    const Gait::Swing& a = from.swings[foot];
    const Gait::Swing& b = to.swings[foot];
    sum = sum + Vec3d{b.cosine * a.cosine + b.sine * a.sine, b.sine * a.cosine - b.cosine * a.sine};
  }
  constexpr double kWithinAFrame = 0.03;
  const double strides = DegreesBetween({1, 0, 0}, sum) / 360;
  return strides < kWithinAFrame ? 0 : std::copysign(strides, sum.y);
}

GaitFinder::GaitFinder(const Compiler& compiler)
    : forward_(compiler.forward),
      up_(compiler.up),
      feet_(FeetOf(compiler)),
      tracer_(compiler.skeleton(), feet_) {
  const std::vector<Vec3d> places = RestPlaces(compiler.skeleton());
  for (const BoneIndex foot : feet_) {
    leg_length_ = std::max(leg_length_, LegLength(compiler.skeleton(), places, feet_, foot));
  }
}

std::vector<FootPath> GaitFinder::TraceFeet(const Clip& clip, const Lap& lap, size_t count) const {
  std::vector<FootPath> paths;
  for (const std::vector<Transformd>& frames : tracer_.Trace(clip, lap.start, lap.seconds, count)) {
    FootPath& path = paths.emplace_back();
    for (const Transformd& frame : frames) path.push_back(frame.translation * (1 / leg_length_));
  }
  return paths;
}

Footwork GaitFinder::Find(const Clip& clip, const Lap& lap) {
  if (feet_.size() < 2 || leg_length_ == 0 || lap.seconds == 0) return {};
  const auto count = static_cast<size_t>(std::clamp(30 * lap.seconds, 47.0, 511.0));
  // So that no rig can take long to compile. It is enough for hours of a humanoid's clips.
  constexpr uint64_t kMostWork = 10'000'000;
  work_ += count * (tracer_.node_count() + 8 * feet_.size());
  if (work_ > kMostWork) return {};

  std::vector<FootPath> traced = TraceFeet(clip, lap, count);
  const auto is_finite = [](const FootPath& path) {
    return std::ranges::all_of(path, [](const Vec3d& place) { return Length(place) < 1e12; });
  };
  if (!std::ranges::all_of(traced, is_finite)) return {};
  const FootPaths paths(std::move(traced), up_);
  if (const std::optional<Gait> gait = paths.FindGait(forward_)) {
    return {.gait = std::make_shared<const Gait>(*gait)};
  }
  return {.stands = paths.Stand(lap.seconds)};
}

}  // namespace sinew

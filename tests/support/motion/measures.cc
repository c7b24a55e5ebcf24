#include "tests/support/motion/measures.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "absl/strings/str_format.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

constexpr double kSpanSeconds = 1.0 / 30;
constexpr double kNearCm = 2.5;
constexpr double kPlantedCmPerSecond = 30;
constexpr double kInsideCm = 2;
constexpr double kNever = std::numeric_limits<double>::infinity();

int TicksIn(const Motion& motion, double seconds) {
  return std::max(1, static_cast<int>(std::lround(seconds * motion.hz)));
}

double Percent(size_t part, size_t whole) {
  return 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

double DistanceToSegment(const Vector3d& point, const Vector3d& from, const Vector3d& to) {
  const Vector3d along = to - from;
  return (from + along * std::clamp((point - from).dot(along) / along.squaredNorm(), 0., 1.) -
          point)
      .norm();
}

std::vector<Vector3d> Differences(const Motion& motion, const std::string& bone, int order) {
  const auto span = static_cast<size_t>(TicksIn(motion, kSpanSeconds));
  std::vector<Vector3d> path;
  for (const WorldPose& pose : motion.poses) path.emplace_back(pose.At(bone) / motion.body().cm);
  for (; order > 0; --order) {
    for (size_t i = 0; i + span < path.size(); ++i) path[i] = path[i + span] - path[i];
    path.resize(path.size() - std::min(span, path.size()));
  }
  return path;
}

// On each tick but the first. It is kNever while neither foot is near the ground.
std::vector<double> BearingSpeeds(const Motion& motion) {
  std::vector<double> speeds(motion.poses.size() - 1, kNever);
  for (const Side side : kSides) {
    SolePoints before = motion.poses[0].Sole(side);
    for (size_t i = 0; i < speeds.size(); ++i) {
      const SolePoints now = motion.poses[i + 1].Sole(side);
      const auto level = [](const Vector3d& move) { return std::hypot(move.x(), move.z()); };
      if (std::min(motion.Height(now.heel), motion.Height(now.toe)) < kNearCm) {
        const double move = std::min(level(now.heel - before.heel), level(now.toe - before.toe));
        speeds[i] = std::min(speeds[i], move * motion.hz / motion.body().cm);
      }
      before = now;
    }
  }
  return speeds;
}

// The moments on either side of a flight are a take-off and a landing, and no slide.
double MeanSlide(const Motion& motion, const std::vector<double>& speeds) {
  const int margin = TicksIn(motion, 1.4 * kSpanSeconds);
  const auto count = static_cast<int>(speeds.size());
  double sum = 0;
  int borne = 0;
  for (int i = 0; i < count; ++i) {
    const auto end = speeds.begin() + std::min(count, i + margin + 1);
    if (std::find(speeds.begin() + std::max(0, i - margin), end, kNever) != end) continue;
    sum += speeds[i];
    ++borne;
  }
  return borne == 0 ? kNever : sum / borne;
}

double LegGap(const WorldPose& pose) {
  const auto leg = [&](Side side) {
    return std::array{pose.At(RoleOf(side, "LowerLeg")), pose.At(RoleOf(side, "Foot")),
                      pose.Sole(side).toe};
  };
  const auto left = leg(Side::kLeft);
  const auto right = leg(Side::kRight);
  constexpr int kSamples = 6;
  double gap = kNever;
  for (size_t bone = 0; bone < 2; ++bone) {
    for (int k = 0; k <= kSamples; ++k) {
      const Vector3d point = left[bone] + (left[bone + 1] - left[bone]) * k / kSamples;
      gap = std::min({gap, DistanceToSegment(point, right[0], right[1]),
                      DistanceToSegment(point, right[1], right[2])});
    }
  }
  return gap / pose.body().cm;
}

template <typename Change>
double LargestChange(const Motion& motion, const std::vector<std::string>& bones,
                     const Change& change) {
  double largest = 0;
  for (const std::string& bone : bones) {
    for (size_t i = 1; i < motion.poses.size(); ++i) {
      largest = std::max(largest, change(motion.poses[i - 1], motion.poses[i], bone));
    }
  }
  return largest;
}

}  // namespace

Measures Measure(const Motion& motion) {
  const std::vector<double> speeds = BearingSpeeds(motion);
  const auto planted =
      std::ranges::count_if(speeds, [](double v) { return v < kPlantedCmPerSecond; });
  Measures measures = {
      .slide = MeanSlide(motion, speeds),
      .planted = Percent(planted, speeds.size()),
      .trunk_leap = Leap(motion, {"hips", "head"}),
      .leg_leap = Leap(motion, {"leftLowerLeg", "leftFoot", "rightLowerLeg", "rightFoot"}),
      .leg_gap = kNever};

  const std::vector<Vector3d> jerks = Differences(motion, "hips", 3);
  for (const Vector3d& jerk : jerks)
    measures.jerk += jerk.squaredNorm() / static_cast<double>(jerks.size());
  measures.jerk =
      std::sqrt(measures.jerk) / 100 / std::pow(TicksIn(motion, kSpanSeconds) / motion.hz, 3);

  for (const WorldPose& pose : motion.poses) {
    double depth = 0;
    bool locked = false;
    for (const Side side : kSides) {
      const SolePoints sole = pose.Sole(side);
      depth = std::max({depth, Depth(motion, sole.heel), Depth(motion, sole.toe)});
      const double knee = pose.KneeDegrees(side);
      locked = locked || std::abs(knee) < 1;
      measures.knee_backward = std::max(measures.knee_backward, -knee);
    }
    measures.depth = std::max(measures.depth, depth);
    measures.inside += depth > kInsideCm ? 1 : 0;
    measures.knees_locked += locked ? 1 : 0;
    measures.arm_in_trunk = std::max(measures.arm_in_trunk, ArmInTrunk(pose));
    measures.leg_gap = std::min(measures.leg_gap, LegGap(pose));
  }
  measures.inside = Percent(static_cast<size_t>(measures.inside), motion.poses.size());
  measures.knees_locked = Percent(static_cast<size_t>(measures.knees_locked), motion.poses.size());
  return measures;
}

std::vector<std::string> Faults(const Measures& measures, const Measures& limits) {
  std::vector<std::string> faults;
  for (const auto& [name, value, more_is_better] : kNamedMeasures) {
    if (more_is_better ? measures.*value >= limits.*value : measures.*value <= limits.*value)
      continue;
    faults.push_back(
        absl::StrFormat("%s %.3g is past %.3g", std::string(name), measures.*value, limits.*value));
  }
  return faults;
}

Measures WorseOf(const Measures& a, const Measures& b) {
  Measures worse;
  for (const auto& [name, value, more_is_better] : kNamedMeasures) {
    worse.*value = more_is_better ? std::min(a.*value, b.*value) : std::max(a.*value, b.*value);
  }
  return worse;
}

double Leap(const Motion& motion, const std::vector<std::string>& bones) {
  double leap = 0;
  for (const std::string& bone : bones) {
    for (const Vector3d& change : Differences(motion, bone, 2))
      leap = std::max(leap, change.norm());
  }
  return leap;
}

double LongestMove(const Motion& motion, const std::vector<std::string>& bones) {
  return LargestChange(motion, bones,
                       [&](const WorldPose& a, const WorldPose& b, const std::string& bone) {
                         return (b.At(bone) - a.At(bone)).norm() / motion.body().cm;
                       });
}

double LargestTurn(const Motion& motion, const std::vector<std::string>& bones) {
  return LargestChange(
      motion, bones, [](const WorldPose& a, const WorldPose& b, const std::string& bone) {
        return a.Rotation(bone).angularDistance(b.Rotation(bone)) * 180 / std::numbers::pi;
      });
}

double MeanGap(const Motion& slow, const Motion& fast, const std::string& bone) {
  const auto ratio = static_cast<size_t>(std::lround(fast.hz / slow.hz));
  const size_t count = std::min(slow.poses.size(), fast.poses.size() / ratio);
  double sum = 0;
  for (size_t i = 0; i < count; ++i) {
    sum += (slow.poses[i].At(bone) - fast.poses[(i + 1) * ratio - 1].At(bone)).norm();
  }
  return sum / static_cast<double>(count) / slow.body().cm;
}

double Depth(const Motion& motion, const Vector3d& point) {
  constexpr double kStepCm = 0.5;
  const double down = -motion.Height(point);
  for (int step = 1; step * kStepCm < down; ++step) {
    const double aside = step * kStepCm * motion.body().cm;
    for (const Vector3d& way : {Vector3d(aside, 0, 0), Vector3d(0, 0, aside)}) {
      if (motion.Height(point + way) >= 0 || motion.Height(point - way) >= 0) return step * kStepCm;
    }
  }
  return std::max(down, 0.0);
}

double ArmInTrunk(const WorldPose& pose) {
  const JudgedBody& body = pose.body();
  const auto at_rest = [&](const std::string& role) -> Vector3d {
    return body.rest_in_character[body.numbers.at(role)].translation();
  };
  const double radius = (at_rest("leftUpperArm") - at_rest("rightUpperArm")).norm() / 3;
  const Vector3d top = (pose.At("leftUpperArm") + pose.At("rightUpperArm")) / 2;
  double depth = 0;
  for (const char* joint : {"leftLowerArm", "leftHand", "rightLowerArm", "rightHand"}) {
    depth = std::max(depth, radius - DistanceToSegment(pose.At(joint), pose.At("hips"), top));
  }
  return depth / body.cm;
}

}  // namespace sinew::test

#include "solvers/guard/learning/rotation_fit.h"

#include <limits>
#include <utility>

#include "solvers/anatomy/rotation_ranges.h"
#include "solvers/guard/guard_kernel.h"
#include "solvers/guard/learning/bone_motion.h"

namespace sinew {
namespace {

// Nearer to the pole than this, a twist changes too fast for samples to bound it.
constexpr double kDegreesFromPole = 10;
// A cross-fade between angles that are farther apart may go either way round.
constexpr double kMostSpanDegrees = 170;
constexpr double kLeastMotionDegrees = 5;

Vec3d TidyAxis(const Vec3d& axis) {
  const auto tidy = [](double value) { return std::round(value * 1e5) / 1e5 + 0.0; };
  return {tidy(axis.x), tidy(axis.y), tidy(axis.z)};
}

// The direction across the twist axis that the bone turns about most: a hinge's own axis.
Vec3d MainBendAxis(const RotationSamples& samples, const Quatf& rest, const Vec3d& twist_axis) {
  const RotationRange plain = RangeAbout(rest, Normalized(twist_axis), DefaultBendAxis(twist_axis));
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (const Rows<Quatf>& rotations : samples.played) {
    Rows<Vec3f> parts;
    MeasureParts(plain, rotations, parts);
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const double bend = parts.row[0][lane];
      const double side = parts.row[1][lane];
      xx += bend * bend;
      xy += bend * side;
      yy += side * side;
    }
  }
  if (!(xx + yy > 1e-3)) return TidyAxis(plain.bend_axis.As<double>());  // It is only noise.
  // The greater eigenvector of those moments.
  const double spread = std::sqrt((xx - yy) * (xx - yy) + 4 * xy * xy) + std::abs(xx - yy) + 1e-12;
  const auto [x, y] = xx >= yy ? std::pair(spread, 2 * xy) : std::pair(2 * xy, spread);
  return TidyAxis(Normalized(plain.bend_axis.As<double>() * x + plain.side_axis.As<double>() * y));
}

// The angles that samples take up about some axes.
class TakenAngles {
 public:
  TakenAngles(const RotationSamples& samples, const Quatf& rest, const Vec3d& twist_axis,
              const Vec3d& bend_axis) {
    const RotationRange range = RangeAbout(rest, Normalized(twist_axis), bend_axis);
    Rows<Vec3f> parts;
    for (const Rows<Quatf>& rotations : samples.played) {
      MeasureParts(range, rotations, parts);
      seen_.Take(parts);
      for (size_t lane = 0; lane < kLanes; ++lane) {
        const float square =
            parts.row[0][lane] * parts.row[0][lane] + parts.row[1][lane] * parts.row[1][lane];
        if (square > most_squared_swing_) most_squared_swing_ = square;
        // Samples fall on either side of half a turn, and not on it.
        wraps_ |= lane > 0 && std::abs(parts.row[2][lane] - parts.row[2][lane - 1]) > 4;
      }
    }
    for (const Rows<Quatf>& rotations : samples.faded) {
      MeasureParts(range, rotations, parts);
      seen_.Take(parts);
    }
  }

  double MostSwingDegrees() const { return std::sqrt(most_squared_swing_) / kRadiansPerDegree; }
  double Degrees(size_t part) const {
    return (seen_.high[part] - seen_.low[part]) / kRadiansPerDegree;
  }
  // In cubic degrees, with some margin, so that a flat range still has one.
  double Volume() const { return (Degrees(0) + 20) * (Degrees(1) + 20) * (Degrees(2) + 20); }

  void AddTo(v1::Guard::Rotation& range, double margin) const {
    Widen(0, margin, *range.mutable_bend());
    Widen(1, margin, *range.mutable_side());
    Widen(2, margin, *range.mutable_twist());
    if (wraps_ || Degrees(2) > kMostSpanDegrees ||
        range.twist().max_degrees() - range.twist().min_degrees() >= 360) {
      range.clear_twist();
    }
  }

 private:
  void Widen(size_t part, double margin, v1::Guard::Angles& angles) const {
    // Rounding outward would make a whole degree of noise.
    const auto outward = [&](double radians) {
      const double degrees = std::ceil(std::abs(radians) / kRadiansPerDegree + margin - 1e-3);
      return static_cast<float>(std::min(degrees, 360.0));
    };
    angles.set_min_degrees(std::min(angles.min_degrees(), 0 - outward(seen_.low[part])));
    angles.set_max_degrees(std::max(angles.max_degrees(), 0 + outward(seen_.high[part])));
  }

  Extremes seen_{Vec3f{}};
  float most_squared_swing_ = 0;
  bool wraps_ = false;  // The twist goes right round.
};

}  // namespace

v1::Guard::Rotation FitRotation(const RotationSamples& samples, const Joint& joint,
                                const Skeleton& skeleton, double margin_degrees) {
  const Vec3d own = DefaultTwistAxis(skeleton, joint.bone);
  v1::Guard::Rotation best;
  double least_volume = std::numeric_limits<double>::infinity();
  const std::array<Vec3d, 4> axes = {own, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  for (const Vec3d& axis : axes) {
    const bool is_own = &axis == axes.data();
    if (!is_own && std::abs(Dot(axis, own)) > 0.999) continue;
    const Vec3d twist_axis = TidyAxis(axis);
    const Vec3d bend_axis = MainBendAxis(samples, joint.rest, twist_axis);
    const TakenAngles taken(samples, joint.rest, twist_axis, bend_axis);
    if (taken.Degrees(0) + taken.Degrees(1) + taken.Degrees(2) < kLeastMotionDegrees) return {};
    const bool avoids_pole =
        taken.MostSwingDegrees() + std::max(margin_degrees, kDegreesFromPole) <=
        RotationRange::kMostSwingDegrees;
    if (std::max(taken.Degrees(0), taken.Degrees(1)) > kMostSpanDegrees) continue;
    const double volume = taken.Volume() / (is_own ? 2 : 1);
    if (!avoids_pole || volume >= least_volume) continue;
    least_volume = volume;
    best.Clear();
    Write(twist_axis, *best.mutable_twist_axis());
    Write(bend_axis, *best.mutable_bend_axis());
    taken.AddTo(best, margin_degrees);
  }
  return best;
}

v1::Guard::Rotation WidenRotation(v1::Guard::Rotation range, const RotationSamples& samples,
                                  const Joint& joint, const Skeleton& skeleton,
                                  double margin_degrees) {
  if (samples.played.empty()) return range;
  const auto vector = [](const v1::Vec3& v) { return Vec3d{v.x(), v.y(), v.z()}; };
  const Vec3d twist_axis =
      range.has_twist_axis() ? vector(range.twist_axis()) : DefaultTwistAxis(skeleton, joint.bone);
  const Vec3d bend_axis =
      range.has_bend_axis() ? vector(range.bend_axis()) : DefaultBendAxis(twist_axis);
  const TakenAngles taken(samples, joint.rest, twist_axis, bend_axis);
  if (taken.MostSwingDegrees() > RotationRange::kMostSwingDegrees) return {};
  taken.AddTo(range, margin_degrees);
  return range;
}

}  // namespace sinew

#include "solvers/authoring/rotation_fit.h"

#include <limits>
#include <utility>

#include "solvers/guard/guard_settings.h"

namespace sinew {
namespace {

// Nearer to the pole than this, a twist changes too fast for samples to bound it.
constexpr double kMostFittedSwingDegrees = RotationRange::kMostSwingDegrees - 10;

Vec3d TidyAxis(const Vec3d& axis) {
  const auto tidy = [](double value) { return std::round(value * 1e5) / 1e5 + 0.0; };
  return {tidy(axis.x), tidy(axis.y), tidy(axis.z)};
}

// The range that a bone's motion takes up about one twist axis.
class RotationFit {
 public:
  RotationFit(const BoneMotion& motion, const Joint& joint, const Vec3d& twist_axis)
      : twist_axis_(TidyAxis(twist_axis)), bend_axis_(MainBendAxis(motion, joint.rest)) {
    RotationRange range = RangeAbout(joint.rest, Normalized(twist_axis_), bend_axis_);
    if (joint.limited) {
      range.low.z = range.high.z = joint.centre;
      // The joint may not allow the rest pose, and the two ranges must meet.
      seen_.low[2] = std::min(0.0F, joint.centre + joint.half_range);
      seen_.high[2] = std::max(0.0F, joint.centre - joint.half_range);
    }
    motion.ForEachSpan<Quatf>(Part::kRotation, [&](const auto& span) {
      Rows<Vec3f> parts;
      MeasureParts(range, span.values, parts);
      seen_.Take(parts);
      for (size_t lane = 0; lane < kLanes; ++lane) {
        const float square =
            parts.row[0][lane] * parts.row[0][lane] + parts.row[1][lane] * parts.row[1][lane];
        if (square > most_squared_swing_) most_squared_swing_ = square;
        // Samples fall on either side of half a turn, and not on it.
        wraps_ |= lane > 0 && std::abs(parts.row[2][lane] - parts.row[2][lane - 1]) > 4;
      }
    });
  }

  bool AvoidsSingularity() const {
    return std::sqrt(most_squared_swing_) <= kMostFittedSwingDegrees * kRadiansPerDegree;
  }

  // In cubic degrees, with some margin, so that a flat range still has one.
  double Volume() const {
    double volume = 1;
    for (size_t i = 0; i < 3; ++i)
      volume *= (seen_.high[i] - seen_.low[i]) / kRadiansPerDegree + 20;
    return volume;
  }

  v1::Guard::Rotation ToMessage(double margin) const {
    v1::Guard::Rotation range;
    Write(twist_axis_, *range.mutable_twist_axis());
    Write(bend_axis_, *range.mutable_bend_axis());
    *range.mutable_bend() = Angles(0, margin);
    *range.mutable_side() = Angles(1, margin);
    const v1::Guard::Angles twist = Angles(2, margin);
    if (!wraps_ && twist.max_degrees() - twist.min_degrees() < 360) *range.mutable_twist() = twist;
    return range;
  }

 private:
  // The direction across the twist axis that the bone turns about most: a hinge's own axis.
  Vec3d MainBendAxis(const BoneMotion& motion, const Quatf& rest) const {
    const RotationRange plain =
        RangeAbout(rest, Normalized(twist_axis_), DefaultBendAxis(twist_axis_));
    double xx = 0;
    double xy = 0;
    double yy = 0;
    motion.ForEachSpan<Quatf>(Part::kRotation, [&](const auto& span) {
      Rows<Vec3f> parts;
      MeasureParts(plain, span.values, parts);
      for (size_t lane = 0; lane < kLanes; ++lane) {
        const double bend = parts.row[0][lane];
        const double side = parts.row[1][lane];
        xx += bend * bend;
        xy += bend * side;
        yy += side * side;
      }
    });
    if (xx + yy < 1e-3) return TidyAxis(plain.bend_axis.As<double>());  // It is only noise.
    // The greater eigenvector of those moments.
    const double spread =
        std::sqrt((xx - yy) * (xx - yy) + 4 * xy * xy) + std::abs(xx - yy) + 1e-12;
    const auto [x, y] = xx >= yy ? std::pair(spread, 2 * xy) : std::pair(2 * xy, spread);
    return TidyAxis(
        Normalized(plain.bend_axis.As<double>() * x + plain.side_axis.As<double>() * y));
  }

  v1::Guard::Angles Angles(size_t part, double margin) const {
    // Rounding outward would make a whole degree of noise.
    const auto outward = [&](double radians) {
      const double degrees = std::ceil(std::abs(radians) / kRadiansPerDegree + margin - 1e-3);
      return static_cast<float>(std::min(degrees, 360.0));
    };
    v1::Guard::Angles angles;
    angles.set_min_degrees(0 - outward(seen_.low[part]));
    angles.set_max_degrees(0 + outward(seen_.high[part]));
    return angles;
  }

  Vec3d twist_axis_;
  Vec3d bend_axis_;
  Extremes seen_{Vec3f{}};
  float most_squared_swing_ = 0;
  bool wraps_ = false;  // The twist goes right round.
};

}  // namespace

v1::Guard::Rotation FitRotation(const BoneMotion& motion, const Joint& joint,
                                const Skeleton& skeleton, double margin_degrees) {
  const Vec3d own = joint.free() ? DefaultTwistAxis(skeleton, joint.bone) : joint.axis.As<double>();
  RotationFit best(motion, joint, own);
  double best_volume =
      best.AvoidsSingularity() ? best.Volume() / 2 : std::numeric_limits<double>::infinity();
  for (const Vec3d& axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}}) {
    if (!joint.free() || std::abs(Dot(axis, own)) > 0.999) continue;
    const RotationFit other(motion, joint, axis);
    if (!other.AvoidsSingularity() || other.Volume() >= best_volume) continue;
    best = other;
    best_volume = other.Volume();
  }
  return best.AvoidsSingularity() ? best.ToMessage(margin_degrees) : v1::Guard::Rotation();
}

}  // namespace sinew

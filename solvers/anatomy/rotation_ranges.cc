#include "solvers/anatomy/rotation_ranges.h"

namespace sinew {
namespace {

void ReadAngles(const v1::Guard::Angles& angles, float Vec3f::* part, const Path& path,
                Problems& problems, RotationRange& range) {
  const double min =
      ReadNumber(angles.min_degrees(), {-360, 0}, path.Field("min_degrees"), problems);
  const double max =
      ReadNumber(angles.max_degrees(), {0, 360}, path.Field("max_degrees"), problems);
  range.low.*part = static_cast<float>(min * kRadiansPerDegree);
  range.high.*part = static_cast<float>(max * kRadiansPerDegree);
}

}  // namespace

std::optional<RotationRange> ReadRotationRange(const v1::Guard::Rotation& message, BoneIndex bone,
                                               const Path& path, const Compiler& compiler) {
  Problems& problems = compiler.problems();
  const uint64_t errors = problems.error_count();
  const bool limits = message.has_twist() || message.has_bend() || message.has_side();
  if (!limits && !message.has_twist_axis() && !message.has_bend_axis()) return std::nullopt;
  const Vec3d twist_axis =
      message.has_twist_axis()
          ? ReadDirection(message.twist_axis(), path.Field("twist_axis"), problems)
          : DefaultTwistAxis(compiler.skeleton(), bone);
  const Vec3d bend_axis = message.has_bend_axis() ? ReadDirection(message.bend_axis(),
                                                                  path.Field("bend_axis"), problems)
                                                  : DefaultBendAxis(twist_axis);
  if (Length(Cross(twist_axis, bend_axis)) < 1e-3 && problems.error_count() == errors) {
    problems.Error(code::kConflict, path.Field("bend_axis"),
                   "it lies along the twist axis; give one across the bone, or another twist_axis");
  }

  RotationRange range = RangeAbout(compiler.joints[Number(bone)].rest, twist_axis, bend_axis);
  if (message.has_bend())
    ReadAngles(message.bend(), &Vec3f::x, path.Field("bend"), problems, range);
  if (message.has_side())
    ReadAngles(message.side(), &Vec3f::y, path.Field("side"), problems, range);
  if (message.has_twist()) {
    ReadAngles(message.twist(), &Vec3f::z, path.Field("twist"), problems, range);
  }
  return limits && problems.error_count() == errors ? std::optional(range) : std::nullopt;
}

RotationRange RangeAbout(const Quatf& rest, const Vec3d& twist_axis, const Vec3d& bend_axis) {
  const Vec3d side_axis = Normalized(Cross(twist_axis, bend_axis));
  return {.rest = rest,
          .bend_axis = Cross(side_axis, twist_axis).As<float>(),
          .side_axis = side_axis.As<float>(),
          .twist_axis = twist_axis.As<float>()};
}

Vec3d DefaultTwistAxis(const Skeleton& skeleton, BoneIndex bone) {
  return skeleton.TowardChild(bone).value_or(Vec3d{0, 1, 0});
}

Vec3d DefaultBendAxis(const Vec3d& twist_axis) {
  return Length(Cross(twist_axis, {1, 0, 0})) > 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 0, 1};
}

}  // namespace sinew

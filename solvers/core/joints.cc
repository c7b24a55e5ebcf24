#include "solvers/core/joints.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "solvers/core/mimics.h"

namespace sinew {
namespace {

constexpr Range kJointSpeedRange = {1e-12, 1e12};

Joint FreeJoint(BoneIndex bone, const Skeleton& skeleton) {
  return {.bone = bone, .rest = skeleton.rest(bone).rotation.As<float>()};
}

std::optional<Vec3d> ReadHingeAxis(const v1::Joint& message, const Path& path, Problems& problems) {
  if (message.limit().has_axis()) {
    const Path limit = path.Field("limit");
    return ReadDirection(message.limit().axis(), limit.Field("axis"), problems);
  }
  switch (message.hinge()) {
    case v1::Joint::X:
      return Vec3d{1, 0, 0};
    case v1::Joint::Y:
      return Vec3d{0, 1, 0};
    case v1::Joint::Z:
      return Vec3d{0, 0, 1};
    case v1::Joint::CUSTOM:
      return ReadDirection(message.custom_axis(), path.Field("custom_axis"), problems);
    default:
      return std::nullopt;
  }
}

void ReadAngleRange(const v1::Joint::Limit& limit, const Path& path, Problems& problems,
                    Joint& joint) {
  const uint64_t errors = problems.error_count();
  const Range& range = joint.hinged ? kHingeDegreesRange : kDegreesRange;
  const double min = ReadNumber(limit.min_degrees(), range, path.Field("min_degrees"), problems);
  const double max = ReadNumber(limit.max_degrees(), range, path.Field("max_degrees"), problems);
  if (min > max && problems.error_count() == errors) {
    problems.Error(code::kOutOfRange, path.Field("min_degrees"),
                   absl::StrFormat("%g is above max_degrees, %g; swap them, or add 360 to "
                                   "max_degrees for a range that crosses 180",
                                   min, max));
  }
  joint.limited = max - min < 360;
  joint.centre = static_cast<float>((min + max) / 2 * kRadiansPerDegree);
  joint.half_range = static_cast<float>((max - min) / 2 * kRadiansPerDegree);
  joint.low = static_cast<float>(min * kRadiansPerDegree);
  joint.high = static_cast<float>(max * kRadiansPerDegree);
}

void ReadSlide(const v1::Joint::Slide& slide, const Path& path, Problems& problems, Joint& joint) {
  const Vec3d axis = ReadDirection(slide.axis(), path.Field("axis"), problems);
  joint.slides = joint.hinged = joint.limited = true;
  joint.axis = axis.As<float>();
  joint.rail = Normalized(Rotate(joint.rest.As<double>(), axis)).As<float>();

  const uint64_t errors = problems.error_count();
  joint.low = slide.has_min() ? ReadFloat(slide.min(), kPositionRange, path.Field("min"), problems)
                              : -kEndlessSlide;
  joint.high = slide.has_max() ? ReadFloat(slide.max(), kPositionRange, path.Field("max"), problems)
                               : kEndlessSlide;
  if (joint.low > joint.high && problems.error_count() == errors) {
    problems.Error(code::kOutOfRange, path.Field("min"),
                   absl::StrFormat("%g is above max, %g; swap them", joint.low, joint.high));
  }
}

void ReadBallLimits(const v1::Joint& message, const Path& path, const Compiler& compiler,
                    Problems& problems, Joint& joint) {
  const Path twist = path.Field("twist");
  if (message.has_twist()) ReadAngleRange(message.twist(), twist, problems, joint);
  if (message.has_cone_degrees()) {
    const double cone =
        ReadNumber(message.cone_degrees(), {0, 180}, path.Field("cone_degrees"), problems);
    joint.coned = cone < 180;
    joint.cone = static_cast<float>(cone * kRadiansPerDegree);
  }
  if (message.twist().has_axis()) {
    joint.axis = ReadDirection(message.twist().axis(), twist.Field("axis"), problems).As<float>();
  } else if (Number(joint.bone) < compiler.skeleton().bone_count()) {
    joint.axis = compiler.skeleton().TowardChild(joint.bone).value_or(Vec3d{0, 1, 0}).As<float>();
  }
}

}  // namespace

Joint ReadJoint(const v1::Joint& message, std::optional<BoneIndex> bone, const Path& path,
                const Compiler& compiler, Problems& problems) {
  Joint joint = bone ? FreeJoint(*bone, compiler.skeleton()) : Joint{};
  const bool limits_a_ball = message.has_cone_degrees() || message.has_twist();
  if (message.has_max_speed()) {
    const double speed =
        ReadNumber(message.max_speed(), kJointSpeedRange, path.Field("max_speed"), problems);
    joint.max_speed = static_cast<float>(message.has_slide() ? speed : speed * kRadiansPerDegree);
  }
  if (message.has_slide()) {
    ReadSlide(message.slide(), path.Field("slide"), problems, joint);
    if (bone) joint.origin = compiler.skeleton().rest(*bone).translation.As<float>();
    if (message.hinge() != v1::Joint::FREE || message.has_limit() || limits_a_ball) {
      problems.Error(code::kConflict, path,
                     "a slide does not turn; remove its hinge, limit, cone and twist, or give the "
                     "turn to another bone");
    }
  } else if (const std::optional<Vec3d> axis = ReadHingeAxis(message, path, problems)) {
    joint.hinged = true;
    joint.axis = axis->As<float>();
    if (message.has_limit()) ReadAngleRange(message.limit(), path.Field("limit"), problems, joint);
    if (limits_a_ball) {
      problems.Error(code::kConflict, path,
                     "a hinge has no cone or twist; use `limit`, or make it FREE");
    }
  } else if (limits_a_ball) {
    ReadBallLimits(message, path, compiler, problems, joint);
  }
  if (message.has_limit() && !joint.hinged) {
    Joint unused;
    ReadAngleRange(message.limit(), path.Field("limit"), problems, unused);
    problems.Warning(code::kMissing, path.Field("limit"),
                     "a limit does nothing on a free joint; set `hinge`, or the limit's `axis`");
  }
  if (message.has_custom_axis() && message.hinge() != v1::Joint::CUSTOM) {
    problems.Warning(code::kConflict, path.Field("custom_axis"),
                     "it is not used; set `hinge` to CUSTOM, or remove it");
  }
  return joint;
}

bool DescribesJoint(const v1::Joint& message) {
  return message.has_hinge() || message.has_custom_axis() || message.has_limit() ||
         message.has_cone_degrees() || message.has_twist() || message.has_slide() ||
         message.has_mimic() || message.has_max_speed();
}

bool NarrowStops(double low, double high, Joint& joint) {
  // Stops that are meant to agree differ by rounding.
  const auto below = [](double a, double b) { return a < b - 1e-6 * (1 + std::abs(b)); };
  if (below(high, joint.low) || below(joint.high, low)) return false;
  if (!below(joint.low, low) && !below(high, joint.high)) return true;
  joint.low = static_cast<float>(std::clamp<double>(low, joint.low, joint.high));
  joint.high = static_cast<float>(std::clamp<double>(high, joint.low, joint.high));
  if (joint.slides) return true;
  joint.centre = (joint.low + joint.high) / 2;
  joint.half_range = (joint.high - joint.low) / 2;
  joint.limited = joint.half_range < std::numbers::pi_v<float>;
  return true;
}

std::vector<Joint> ReadRigJoints(const v1::Rig& rig, const Path& path, const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  std::vector<Joint> joints;
  joints.reserve(skeleton.bone_count());
  for (size_t i = 0; i < skeleton.bone_count(); ++i) {
    joints.push_back(FreeJoint(static_cast<BoneIndex>(i), skeleton));
  }
  std::vector<bool> described(joints.size());
  for (int i = 0; i < rig.joints_size(); ++i) {
    const Path at = path.Item("joints", i);
    const std::optional<BoneIndex> bone = compiler.Bone(rig.joints(i).bone(), at.Field("bone"));
    const Joint joint = ReadJoint(rig.joints(i), bone, at, compiler, compiler.problems());
    if (!bone) continue;
    if (described[Number(*bone)]) {
      compiler.problems().Error(
          code::kDuplicate, at.Field("bone"),
          absl::StrCat(compiler.QuotedName(*bone), " has a joint already; remove one"));
    }
    described[Number(*bone)] = true;
    joints[Number(*bone)] = joint;
  }
  ReadMimics(rig, path, compiler, joints);
  return joints;
}

}  // namespace sinew

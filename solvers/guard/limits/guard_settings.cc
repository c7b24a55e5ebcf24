#include "solvers/guard/limits/guard_settings.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "solvers/animation/animator.h"
#include "solvers/guard/learning/learned_bones.h"

namespace sinew {
namespace {

// Input at 20 Hz that comes two ticks late, after three losses in a row, has waited 0.23 s.
constexpr float kDefaultCatchUpSeconds = 0.25F;
constexpr double kScaleTolerance = 1e-3;  // Of the rest scale.

float GuardRadians(double degrees) { return static_cast<float>(degrees * kRadiansPerDegree); }

GuardRules ReadRules(const v1::Guard& message, const Path& path, const Compiler& compiler) {
  Problems& problems = compiler.problems();
  const v1::Guard::Rules& given = message.rules();
  GuardRules rules = {{v1::Guard::OFF, given.stretch(), given.scale(), given.joint(),
                       given.turn_speed(), given.target_distance(), given.target_speed(),
                       given.has_place() ? given.place() : given.stretch(),
                       given.has_lean() ? given.lean() : given.joint(),
                       given.has_twist() ? given.twist() : given.joint(),
                       given.has_body_speed() ? given.body_speed() : given.turn_speed(),
                       given.has_spin() ? given.spin() : given.turn_speed(), given.root_speed(),
                       v1::Guard::CORRECT},
                      compiler.schema().guarded,
                      compiler.schema().posed};

  // With no tolerance, rounding would make a corrected value illegal.
  rules.tolerance_degrees =
      ReadFloat(message.has_tolerance_degrees() ? message.tolerance_degrees() : 0.5, {0.01F, 180},
                path.Field("tolerance_degrees"), problems);
  rules.tolerance = message.has_tolerance()
                        ? ReadFloat(message.tolerance(), {1e-9F, kPositionRange.max},
                                    path.Field("tolerance"), problems)
                        : compiler.Metres(0.001);
  rules.catch_up_seconds = ReadFloat(message.catch_up_seconds(), kSecondsRange,
                                     path.Field("catch_up_seconds"), problems);
  if (rules.catch_up_seconds == 0) rules.catch_up_seconds = kDefaultCatchUpSeconds;
  return rules;
}

BoxRange ReadBox(const v1::Guard::Box& box, const Vec3d& rest, double tolerance, const Path& path,
                 Problems& problems) {
  const Vec3d min = ReadVector(box.min(), {kPositionRange.min, 0}, path.Field("min"), problems);
  const Vec3d max = ReadVector(box.max(), kExtentRange, path.Field("max"), problems);
  return {(rest + min).As<float>(), (rest + max).As<float>(), static_cast<float>(tolerance)};
}

// For hips that the body guard places. It leaves room for any correction, and only keeps them near
// enough for floats to tell them from the head.
BoxRange Enlarged(const BoxRange& box, const Vec3d& rest) {
  constexpr double kTimes = 16;
  const auto enlarged = [&](const Vec3f& corner) {
    return (rest + (corner.As<double>() - rest) * kTimes).As<float>();
  };
  return {enlarged(box.low), enlarged(box.high), box.tolerance};
}

// A range about the hinge's axis, with the angles that `listed` leaves on that line.
RotationRange AlongHinge(const Joint& hinge, const RotationRange& listed) {
  const Vec3d axis = hinge.axis.As<double>();
  RotationRange range = RangeAbout(hinge.rest, axis, DefaultBendAxis(axis));
  const auto narrow = [&](const Vec3f& other, float low, float high) {
    const auto share = static_cast<float>(Dot(axis, other.As<double>()));
    if (std::abs(share) < 0.05F || high - low >= RotationRange::kAny) return;
    range.low.z = std::max(range.low.z, std::min(low / share, high / share));
    range.high.z = std::min(range.high.z, std::max(low / share, high / share));
  };
  narrow(listed.bend_axis, listed.low.x, listed.high.x);
  narrow(listed.side_axis, listed.low.y, listed.high.y);
  narrow(listed.twist_axis, listed.low.z, listed.high.z);
  return range;
}

// What both the rig's joint and the guard allow. It is one range, because two corrections in a row
// could each undo the other.
RotationRange WithinJoint(const Joint& joint, const std::optional<RotationRange>& listed,
                          const Path& path, Problems& problems) {
  const Vec3d axis = joint.axis.As<double>();
  RotationRange range = RangeAbout(joint.rest, axis, DefaultBendAxis(axis));
  if (listed && joint.hinged) {
    range = AlongHinge(joint, *listed);
  } else if (listed && Length(listed->twist_axis.As<double>() - axis) < 1e-4) {
    range = *listed;
  } else if (listed) {
    problems.Warning(code::kNoEffect, path,
                     "the bone's entry in `joints` twists about another axis, so only that is "
                     "used; give both the same axis, or fit the guard again");
  }
  if (joint.hinged) range.cone = 0;
  if (joint.coned) range.cone = std::min(range.cone, joint.cone);
  if (!joint.limited) return range;

  const bool any_twist = range.twists_freely();
  const float low = joint.centre - joint.half_range;
  const float high = joint.centre + joint.half_range;
  range.low.z = any_twist ? low : std::max(range.low.z, low);
  range.high.z = any_twist ? high : std::min(range.high.z, high);
  if (range.low.z > range.high.z) {
    problems.Error(code::kConflict, path,
                   "it shares no angle with the bone's entry in `joints`; widen it, or remove it");
  }
  return range;
}

// Reads the limits of one bone after another.
class BoneLimitsReader {
 public:
  BoneLimitsReader(const v1::Guard& message, const Path& path, const GuardRules& rules,
                   const std::optional<BodyShape>& shape, const Compiler& compiler)
      : rules_(rules),
        compiler_(compiler),
        defaults_(LearnBones(compiler.schema().animator->clips(),
                             AllClips(compiler.schema().animator->clips()), shape, {}, compiler)),
        units_(ParentUnits(compiler.skeleton())) {
    if (shape && rules.Checks(GuardRule::kPlace)) placed_ = shape->to_hips.back();
    if (shape && rules.Checks(GuardRule::kSpin)) {
      // The body guard limits how fast the hips turn. A saved session may have their last rotation.
      defaults_[Number(shape->to_hips.back())].set_max_degrees_per_second(kTurnSpeedRange.max);
    }
    if (!message.has_max_degrees_per_second()) return;
    const float rate = ReadFloat(message.max_degrees_per_second(), kTurnSpeedRange,
                                 path.Field("max_degrees_per_second"), compiler.problems());
    for (v1::Guard::Bone& bone : defaults_) bone.set_max_degrees_per_second(rate);
  }

  BoneLimits Read(BoneIndex bone, const v1::Guard::Bone& listed, const Path& path) const {
    Problems& problems = compiler_.problems();
    const v1::Guard::Bone& usual = defaults_[Number(bone)];
    const Transformd& rest = compiler_.skeleton().rest(bone);
    const double size = LargestAbs(rest.scale);
    const Path rotation = path.Field("rotation");
    BoneLimits limits = {
        bone,
        ReadBox((listed.has_translation() ? listed : usual).translation(), rest.translation,
                rules_.tolerance / units_[Number(bone)], path.Field("translation"), problems),
        ReadBox((listed.has_scale() ? listed : usual).scale(), rest.scale, kScaleTolerance * size,
                path.Field("scale"), problems),
        ReadRotationRange((listed.has_rotation() ? listed : usual).rotation(), bone, rotation,
                          compiler_),
        GuardRadians(listed.has_max_degrees_per_second()
                         ? ReadNumber(listed.max_degrees_per_second(), kTurnSpeedRange,
                                      path.Field("max_degrees_per_second"), problems)
                         : usual.max_degrees_per_second())};
    if (const Joint& joint = compiler_.joints[Number(bone)]; !joint.free()) {
      limits.rotation = WithinJoint(joint, limits.rotation, rotation, problems);
    }
    if (bone == placed_ && !listed.has_translation()) {
      limits.translation = Enlarged(*limits.translation, rest.translation);
    }
    if (!rules_.Checks(GuardRule::kStretch)) limits.translation.reset();
    if (!rules_.Checks(GuardRule::kScale)) limits.scale.reset();
    if (!rules_.Checks(GuardRule::kJoint)) limits.rotation.reset();
    if (!rules_.Checks(GuardRule::kTurnSpeed)) limits.radians_per_second = 0;
    return limits;
  }

 private:
  const GuardRules& rules_;
  const Compiler& compiler_;
  std::vector<v1::Guard::Bone> defaults_;
  std::vector<double> units_;
  std::optional<BoneIndex> placed_;  // The hips, if the body guard judges their place.
};

std::vector<BoneLimits> ReadBoneLimits(const v1::Guard& message, const Path& path,
                                       const GuardRules& rules,
                                       const std::optional<BodyShape>& shape,
                                       const Compiler& compiler) {
  const BoneLimitsReader reader(message, path, rules, shape, compiler);
  std::vector<BoneLimits> limits(compiler.skeleton().bone_count());
  std::vector<bool> listed(limits.size());
  for (int i = 0; i < message.bones_size(); ++i) {
    const Path at = path.Item("bones", i);
    const std::optional<BoneIndex> bone = compiler.Bone(message.bones(i).bone(), at.Field("bone"));
    if (!bone) continue;
    if (listed[Number(*bone)]) {
      compiler.problems().Error(
          code::kDuplicate, at.Field("bone"),
          absl::StrCat(compiler.QuotedName(*bone), " is listed already; merge the two"));
    }
    listed[Number(*bone)] = true;
    limits[Number(*bone)] = reader.Read(*bone, message.bones(i), at);
  }
  for (size_t i = 0; i < limits.size(); ++i) {
    if (!listed[i]) limits[i] = reader.Read(static_cast<BoneIndex>(i), {}, path);
  }
  return limits;
}

}  // namespace

GuardSettings ReadGuard(const v1::Guard& message, const Path& path, Compiler& compiler) {
  Problems& problems = compiler.problems();
  GuardSettings settings = {ReadRules(message, path, compiler)};
  const std::optional<BodyShape> shape = BodyShape::Of(compiler);
  if (problems.WithinLimit(static_cast<uint64_t>(message.bones_size()), compiler.limits().bones,
                           "bones", path.Field("bones"))) {
    settings.bones = ReadBoneLimits(message, path, settings.rules, shape, compiler);
    settings.body = ReadBodySettings(message, path, settings.bones, shape, compiler);
  }
  if (problems.WithinLimit(static_cast<uint64_t>(message.targets_size()), compiler.limits().slots,
                           "slots", path.Field("targets"))) {
    settings.targets = ReadTargetLimits(message, path, settings.rules, shape, compiler);
  }
  settings.root_speed =
      ReadFloat(message.max_root_speed(), kExtentRange, path.Field("max_root_speed"), problems);
  if (!settings.rules.Checks(GuardRule::kRootSpeed)) settings.root_speed = 0;
  settings.interpolation_seconds = ReadFloat(message.interpolation_seconds(), kSecondsRange,
                                             path.Field("interpolation_seconds"), problems);
  return settings;
}

}  // namespace sinew

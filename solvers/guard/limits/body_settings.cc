#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/animation/animator.h"
#include "solvers/guard/learning/learned_body.h"
#include "solvers/guard/limits/guard_settings.h"

namespace sinew {
namespace {

// Each of these replaces what the message gives, and keeps the rest.
void ReadRegion(const v1::Guard::Region& message, const Path& path, Problems& problems,
                RegionLimits& region) {
  if (message.points().empty() || std::cmp_greater(message.points_size(), kMostRegionPoints)) {
    problems.Error(message.points().empty() ? code::kMissing : code::kOutOfRange,
                   path.Field("points"),
                   absl::StrCat("it has ", message.points_size(), " points; give from 1 to ",
                                kMostRegionPoints));
    return;
  }
  region = {};
  for (int i = 0; i < message.points_size(); ++i) {
    region.points.push_back(
        ReadVector(message.points(i), kPositionRange, path.Item("points", i), problems));
  }
  region.margin = ReadNumber(message.margin(), kExtentRange, path.Field("margin"), problems);
  if (message.has_min_height()) {
    region.min_height =
        ReadNumber(message.min_height(), kPositionRange, path.Field("min_height"), problems);
  }
}

void ReadEnvelope(const v1::Guard::Envelope& message, const Path& path, Problems& problems,
                  EnvelopeLimits& envelope) {
  if (message.has_hips()) ReadRegion(message.hips(), path.Field("hips"), problems, envelope.hips);
  if (message.has_head()) ReadRegion(message.head(), path.Field("head"), problems, envelope.head);
  if (message.has_max_lean_degrees()) {
    envelope.max_lean_degrees =
        ReadNumber(message.max_lean_degrees(), {0, 180}, path.Field("max_lean_degrees"), problems);
  }
}

// The points of `inner` come first, so that the two have the same home.
void Enclose(const RegionLimits& inner, RegionLimits& region) {
  region.points.insert(region.points.begin(), inner.points.begin(), inner.points.end());
  region.margin = std::max(region.margin, inner.margin);
  region.min_height = std::min(region.min_height, inner.min_height);
}

BodyLimits ReadBodyLimits(const v1::Guard::Body& message, BodyLimits limits, const Path& path,
                          Problems& problems) {
  ReadEnvelope(message.lasting(), path.Field("lasting"), problems, limits.lasting);
  ReadEnvelope(message.brief(), path.Field("brief"), problems, limits.brief);
  const auto read = [&](bool given, float value, const Range& range, std::string_view field,
                        double& limit) {
    if (given) limit = ReadNumber(value, range, path.Field(field), problems);
  };
  read(message.has_brief_seconds(), message.brief_seconds(), kSecondsRange, "brief_seconds",
       limits.brief_seconds);
  read(message.has_max_speed(), message.max_speed(), kExtentRange, "max_speed", limits.max_speed);
  read(message.has_max_degrees_per_second(), message.max_degrees_per_second(), kTurnSpeedRange,
       "max_degrees_per_second", limits.max_degrees_per_second);
  read(message.has_max_twist_degrees(), message.max_twist_degrees(), {0, 1e6}, "max_twist_degrees",
       limits.max_twist_degrees);

  Enclose(limits.lasting.hips, limits.brief.hips);
  Enclose(limits.lasting.head, limits.brief.head);
  limits.brief.max_lean_degrees =
      std::max(limits.brief.max_lean_degrees, limits.lasting.max_lean_degrees);
  return limits;
}

std::optional<NameBits> ReadStanceNames(
    const google::protobuf::RepeatedPtrField<std::string>& names, const NameTable& known,
    std::string_view field, const Path& path, Problems& problems) {
  if (names.empty()) return std::nullopt;
  NameBits bits;
  for (int i = 0; i < names.size(); ++i) {
    if (const auto number = known.Resolve(names[i], path.Item(field, i), problems)) {
      bits.Add(*number);
    }
  }
  return bits;
}

Stance ReadStance(const v1::Guard::Stance& message, const BodyLearner& learner, const Path& path,
                  const Compiler& compiler) {
  Problems& problems = compiler.problems();
  const ControllerNames& names = compiler.schema().controller_names;
  Stance stance = {ReadStanceNames(message.stances(), names.stances, "stances", path, problems),
                   ReadStanceNames(message.states(), names.states, "states", path, problems),
                   ReadStanceNames(message.modes(), names.modes, "modes", path, problems)};
  if (!stance.stances && !stance.states && !stance.modes) {
    problems.Error(code::kMissing, path,
                   "it does not say when it applies; give `stances`, `states` or `modes`");
  }
  stance.limits = ReadBodyLimits(message.body(), learner.ForStance(message, path, problems),
                                 path.Field("body"), problems);
  return stance;
}

// A bone is twisted in the terms of its own range, so that it stays in it. One whose range has
// another axis, such as a hinge, is left out.
std::vector<SpineBone> SpineWithin(const BodyShape& shape, const std::vector<BoneLimits>& bones) {
  std::vector<SpineBone> spine;
  for (const SpineBone& free : shape.spine) {
    const RotationRange range = bones[Number(free.bone)].rotation.value_or(free.range);
    const double along = Dot(range.twist_axis.As<double>(), free.range.twist_axis.As<double>());
    if (std::abs(along) > 0.7) spine.push_back({free.bone, range, along > 0 ? 1.0 : -1.0});
  }
  return spine;
}

}  // namespace

std::optional<BodySettings> ReadBodySettings(const v1::Guard& message, const Path& path,
                                             const std::vector<BoneLimits>& bones,
                                             const std::optional<BodyShape>& shape,
                                             const Compiler& compiler) {
  Problems& problems = compiler.problems();
  if (!shape) {
    if (message.has_body() || !message.stances().empty()) {
      problems.Error(code::kMissingRole, path.Field(message.has_body() ? "body" : "stances"),
                     "a body needs a bone with the role `head`, below one with the role `hips` and "
                     "apart from it; add them to `roles`, or remove this");
    }
    return std::nullopt;
  }
  if (!problems.WithinLimit(static_cast<uint64_t>(message.stances_size()),
                            compiler.limits().controller_names, "controller_names",
                            path.Field("stances"))) {
    return std::nullopt;
  }
  const BodyLearner learner(*shape, compiler.schema().animator->clips(), {}, compiler);
  BodySettings settings = {*shape, SpineWithin(*shape, bones)};
  BodyLimits usual =
      ReadBodyLimits(message.body(), learner.ForAnyStance({}), path.Field("body"), problems);
  for (int i = 0; i < message.stances_size(); ++i) {
    settings.stances.push_back(
        ReadStance(message.stances(i), learner, path.Item("stances", i), compiler));
  }
  settings.stances.push_back({.limits = std::move(usual)});
  return settings;
}

}  // namespace sinew

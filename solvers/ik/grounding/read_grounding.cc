#include "solvers/ik/grounding/read_grounding.h"

#include <algorithm>
#include <map>

#include "solvers/targets/frames.h"

namespace sinew {
namespace {

constexpr Range kLengthRange = {0, 1e12};

// Reads a message's optional numbers.
struct SettingReader {
  float operator()(bool given, float value, double otherwise, std::string_view field,
                   const Range& range = kLengthRange) const {
    return given ? ReadFloat(value, range, path.Field(field), problems)
                 : static_cast<float>(otherwise);
  }

  const Path& path;
  Problems& problems;
};

ContactSettings ReadContact(const v1::Grounding& grounding, double length,
                            const SettingReader& read) {
  const v1::FootLock& lock = grounding.foot_lock();
  return {
      grounding.has_foot_lock(),
      read(lock.has_max_speed(), lock.max_speed(), 0.8 * length, "max_speed"),
      lock.has_max_speed() ? 0 : 0.3F,
      read(lock.has_max_height(), lock.max_height(), 0.12 * length, "max_height"),
      read(lock.has_release_distance(), lock.release_distance(), 0.3 * length, "release_distance"),
      read(lock.has_release_degrees(), lock.release_degrees(), 45, "release_degrees", {0, 180}) *
          static_cast<float>(kRadiansPerDegree),
      read(lock.has_half_life_seconds(), lock.half_life_seconds(), 0.08, "half_life_seconds",
           kSecondsRange)};
}

FootShape ReadFoot(const v1::Grounding& grounding, const LegBones& leg,
                   const std::vector<LegBones>& legs, double floor, const SettingReader& read,
                   Compiler& compiler) {
  const double length = LegLength(leg, compiler);
  std::optional<double> foot_height;
  if (grounding.has_foot_height())
    foot_height = read(true, grounding.foot_height(), 0, "foot_height");
  const RestSole sole = FindSole(leg, legs, foot_height, floor, compiler);

  const Path lock_path = read.path.Field("foot_lock");
  FootShape foot = {
      .to_hip = compiler.Read(leg.hip),
      .to_knee = compiler.Read(leg.knee),
      .to_ankle = compiler.Read(leg.ankle),
      .has_toe = Length(sole.toe - sole.heel) > 0,
      .ankle_height = static_cast<float>(Length(sole.heel)),
      .length = static_cast<float>(length),
      .ray_up = read(grounding.has_ray_up(), grounding.ray_up(), 0.75 * length, "ray_up"),
      .ray_down = read(grounding.has_ray_down(), grounding.ray_down(), 0.75 * length, "ray_down"),
      .max_step = read(grounding.has_max_step(), grounding.max_step(), 0.6 * length, "max_step"),
      .contact = ReadContact(grounding, length, {lock_path, read.problems}),
  };
  const Skeleton& skeleton = compiler.skeleton();
  foot.side = skeleton.RestDirectionInto(foot.to_ankle, sole.side).As<float>();
  for (const size_t i : {kHeel, kToe}) {
    Transformd point = {RestPosition(leg.ankle, compiler) + (i == kHeel ? sole.heel : sole.toe)};
    for (const BoneIndex bone : foot.to_ankle) point = Relative(skeleton.rest(bone), point);
    if (kPositionRange.Holds(point.translation)) foot.sole[i] = point.translation.As<float>();
  }
  return foot;
}

std::vector<std::optional<Column<float>>> ReadContacts(const v1::FootLock& lock,
                                                       const std::vector<LegBones>& legs,
                                                       const Path& path, Compiler& compiler) {
  const Schema& schema = compiler.schema();
  std::vector<std::string> feet;
  feet.reserve(legs.size());
  for (const LegBones& leg : legs) feet.push_back(schema.bone_names[Number(leg.ankle)]);
  std::vector<std::optional<Column<float>>> contacts(legs.size());
  const std::map<std::string, std::string> sorted(lock.contacts().begin(), lock.contacts().end());
  for (const auto& [foot, parameter] : sorted) {
    const Path at = path.Entry("contacts", foot);
    const std::optional<uint32_t> bone = schema.bone_names.Find(foot);
    const auto found = bone ? std::ranges::find(feet, schema.bone_names[*bone]) : feet.end();
    if (found == feet.end()) {
      ReportUnknown(code::kUnknownBone, "foot", foot, feet, at, compiler.problems());
    } else if (auto number = schema.parameter_names.Resolve(parameter, at, compiler.problems())) {
      contacts[static_cast<size_t>(found - feet.begin())] = schema.parameters[*number].value;
    }
  }
  return contacts;
}

}  // namespace

GroundingShape ReadGrounding(const v1::Grounding& grounding, BoneIndex pelvis,
                             const std::vector<LegBones>& legs, const Path& path,
                             Compiler& compiler) {
  std::vector<LegBones> with_toes = legs;
  for (LegBones& leg : with_toes) {
    if (!leg.toe) leg.toe = FindToe(leg, compiler);
  }
  const bool knows_height =
      grounding.has_foot_height() && kLengthRange.Holds(grounding.foot_height());
  const double floor = RestFloor(
      with_toes, knows_height ? std::optional<double>(grounding.foot_height()) : std::nullopt,
      compiler);
  const SettingReader read = {path, compiler.problems()};
  GroundingShape shape;
  GroundedBody& body = shape.body;
  body.to_pelvis = compiler.Read(pelvis);
  body.up = compiler.up.As<float>();
  body.rest_floor = static_cast<float>(floor);
  for (const BoneIndex bone : body.to_pelvis) {
    body.rest_translations.push_back(compiler.skeleton().rest(bone).translation.As<float>());
  }
  body.max_slope = read(grounding.has_max_slope_degrees(), grounding.max_slope_degrees(), 45,
                        "max_slope_degrees", {0, 89}) *
                   static_cast<float>(kRadiansPerDegree);
  body.half_life_seconds = read(grounding.has_half_life_seconds(), grounding.half_life_seconds(),
                                0.08, "half_life_seconds", kSecondsRange);

  // The legs share their settings, so only the first reports what is wrong with those.
  Problems unheard(0);
  Vec3d centre;
  for (const LegBones& leg : with_toes) {
    const SettingReader quiet = {path, unheard};
    shape.feet.push_back(
        ReadFoot(grounding, leg, with_toes, floor, shape.feet.empty() ? read : quiet, compiler));
    centre = centre + RestPosition(leg.ankle, compiler) * (1.0 / static_cast<double>(legs.size()));
  }
  body.pivot = (centre - compiler.up * Dot(centre, compiler.up)).As<float>();
  shape.contacts = ReadContacts(grounding.foot_lock(), legs, path.Field("foot_lock"), compiler);
  return shape;
}

}  // namespace sinew

#include "solvers/ik/grounding/read_footing.h"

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

Vec3d RestPosition(BoneIndex bone, const Compiler& compiler) {
  return compiler.skeleton().RestInCharacter(bone).translation;
}

double RestHeight(BoneIndex bone, const Compiler& compiler) {
  return Dot(RestPosition(bone, compiler), compiler.up);
}

double LegLength(const LegBones& leg, const Compiler& compiler) {
  const Vec3d knee = RestPosition(leg.knee, compiler);
  return Length(knee - RestPosition(leg.hip, compiler)) +
         Length(RestPosition(leg.ankle, compiler) - knee);
}

BonePath ChildBones(BoneIndex parent, const Skeleton& skeleton) {
  BonePath children;
  for (uint32_t i = 0; i < skeleton.bone_count(); ++i) {
    if (skeleton.parent(BoneIndex{i}) == parent) children.push_back(BoneIndex{i});
  }
  return children;
}

std::optional<BoneIndex> FindToe(const LegBones& leg, const Compiler& compiler) {
  std::optional<BoneIndex> toe;
  const Vec3d ankle = RestPosition(leg.ankle, compiler);
  double farthest = 0.02 * LegLength(leg, compiler);
  for (const BoneIndex child : ChildBones(leg.ankle, compiler.skeleton())) {
    const double ahead = Dot(RestPosition(child, compiler) - ankle, compiler.forward);
    if (ahead <= farthest) continue;
    farthest = ahead;
    toe = child;
  }
  return toe;
}

// The height that the rest pose stands at. It is 0 if that is a likely place for the lowest sole.
double RestFloor(const v1::Grounding& grounding, const std::vector<LegBones>& legs,
                 const Compiler& compiler) {
  const LegBones& leg = *std::ranges::min_element(
      legs, {}, [&](const LegBones& each) { return RestHeight(each.ankle, compiler); });
  const double length = LegLength(leg, compiler);
  const double ankle = RestHeight(leg.ankle, compiler);
  const double lowest = std::min(ankle, leg.toe ? RestHeight(*leg.toe, compiler) : ankle);
  if (lowest > -0.05 * length && lowest < (leg.toe ? 0.25 : 0.5) * length) return 0;
  if (grounding.has_foot_height() && kLengthRange.Holds(grounding.foot_height())) {
    return ankle - grounding.foot_height();
  }
  return lowest < ankle ? lowest : ankle - 0.08 * length;
}

LockSettings ReadLock(const v1::FootLock& lock, double length, const SettingReader& read) {
  return {
      read(lock.has_max_speed(), lock.max_speed(), 0.8 * length, "max_speed"),
      read(lock.has_max_height(), lock.max_height(), 0.12 * length, "max_height"),
      read(lock.has_release_distance(), lock.release_distance(), 0.3 * length, "release_distance"),
      read(lock.has_release_degrees(), lock.release_degrees(), 45, "release_degrees", {0, 180}) *
          static_cast<float>(kRadiansPerDegree),
      read(lock.has_half_life_seconds(), lock.half_life_seconds(), 0.06, "half_life_seconds",
           kSecondsRange)};
}

FootShape ReadFoot(const v1::Grounding& grounding, const LegBones& leg, double floor,
                   const SettingReader& read, Compiler& compiler) {
  const double length = LegLength(leg, compiler);
  FootShape foot = {
      .to_hip = compiler.Read(leg.hip),
      .to_knee = compiler.Read(leg.knee),
      .to_ankle = compiler.Read(leg.ankle),
      .to_toe = leg.toe ? compiler.Read(*leg.toe) : BonePath(),
      .length = static_cast<float>(length),
      .ankle_height = read(grounding.has_foot_height(), grounding.foot_height(),
                           std::max(RestHeight(leg.ankle, compiler) - floor, 0.0), "foot_height"),
      .ray_up = read(grounding.has_ray_up(), grounding.ray_up(), 0.75 * length, "ray_up"),
      .ray_down = read(grounding.has_ray_down(), grounding.ray_down(), 0.75 * length, "ray_down"),
      .max_step = read(grounding.has_max_step(), grounding.max_step(), 0.6 * length, "max_step"),
  };
  foot.toe_height =
      leg.toe ? static_cast<float>(RestHeight(*leg.toe, compiler) - floor) : foot.ankle_height;
  const Skeleton& skeleton = compiler.skeleton();
  foot.side =
      skeleton.RestDirectionInto(foot.to_ankle, Cross(compiler.up, compiler.forward)).As<float>();
  Transformd sole = {RestPosition(leg.ankle, compiler) - compiler.up * foot.ankle_height};
  for (const BoneIndex bone : foot.to_ankle) sole = Relative(skeleton.rest(bone), sole);
  if (kPositionRange.Holds(sole.translation)) foot.sole = sole.translation.As<float>();
  if (grounding.has_foot_lock()) {
    const Path at = read.path.Field("foot_lock");
    foot.lock = ReadLock(grounding.foot_lock(), length, {at, read.problems});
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
    auto found = std::ranges::find(feet, foot);
    if (const std::optional<BoneIndex> bone = compiler.roles.Find(foot);
        bone && found == feet.end()) {
      found = std::ranges::find(feet, schema.bone_names[Number(*bone)]);
    }
    if (found == feet.end()) {
      ReportUnknown(code::kUnknownBone, "foot", foot, feet, at, compiler.problems());
    } else if (auto number = schema.parameter_names.Resolve(parameter, at, compiler.problems())) {
      contacts[static_cast<size_t>(found - feet.begin())] = schema.parameters[*number].value;
    }
  }
  return contacts;
}

}  // namespace

FootingShape ReadFooting(const v1::Grounding& grounding, BoneIndex pelvis,
                         const std::vector<LegBones>& legs, const Path& path, Compiler& compiler) {
  std::vector<LegBones> with_toes = legs;
  for (LegBones& leg : with_toes) {
    if (!leg.toe) leg.toe = FindToe(leg, compiler);
  }
  const double floor = RestFloor(grounding, with_toes, compiler);
  const SettingReader read = {path, compiler.problems()};
  FootingShape shape;
  BodyShape& body = shape.body;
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
        ReadFoot(grounding, leg, floor, shape.feet.empty() ? read : quiet, compiler));
    centre = centre + RestPosition(leg.ankle, compiler) * (1.0 / static_cast<double>(legs.size()));
  }
  body.pivot = (centre - compiler.up * Dot(centre, compiler.up)).As<float>();
  shape.contacts = ReadContacts(grounding.foot_lock(), legs, path.Field("foot_lock"), compiler);
  return shape;
}

}  // namespace sinew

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

// Left for right.
Vec3d MirroredAcross(const Vec3d& v, const Compiler& compiler) {
  const Vec3d side = Normalized(Cross(compiler.up, compiler.forward));
  return v - side * (2 * Dot(v, side));
}

// The leg on the other side, if the rest pose stands on that one and has `leg` in the air.
const LegBones* StandingTwin(const LegBones& leg, const std::vector<LegBones>& legs,
                             const Compiler& compiler) {
  const double length = LegLength(leg, compiler);
  const Vec3d hip = RestPosition(leg.hip, compiler);
  for (const LegBones& other : legs) {
    const Vec3d apart = RestPosition(other.hip, compiler) - hip;
    const bool abreast = Length(apart + MirroredAcross(apart, compiler)) < Length(apart);
    if (abreast && std::abs(LegLength(other, compiler) - length) < 0.02 * length &&
        RestHeight(leg.ankle, compiler) - RestHeight(other.ankle, compiler) > 0.01 * length) {
      return &other;
    }
  }
  return nullptr;
}

// A standing foot's heel, toe and side, from its ankle.
struct RestSole {
  std::array<Vec3d, 2> points;
  Vec3d side;
};

RestSole StandingSole(const LegBones& leg, std::optional<double> foot_height, double floor,
                      const Compiler& compiler) {
  const Vec3d heel =
      compiler.up * -foot_height.value_or(std::max(RestHeight(leg.ankle, compiler) - floor, 0.0));
  Vec3d to_toe;
  if (leg.toe) {
    to_toe = RestPosition(*leg.toe, compiler) - RestPosition(leg.ankle, compiler);
  } else if (compiler.roles.RoleOf(leg.ankle).ends_with("Foot")) {
    // A person's foot has a toe, even if no bone stands for it.
    to_toe = compiler.forward * (0.155 * LegLength(leg, compiler));
  }
  return {{heel, heel + to_toe - compiler.up * Dot(to_toe, compiler.up)},
          Cross(compiler.up, compiler.forward)};
}

// A foot that rests in the air has the mirror image of its twin's sole, turned as the foot is.
RestSole LiftedSole(const LegBones& leg, const LegBones& twin, const RestSole& standing,
                    const Compiler& compiler) {
  const bool by_toes = leg.toe && twin.toe;
  const auto axis = [&](const LegBones& of) {
    return Normalized(RestPosition(by_toes ? *of.toe : of.knee, compiler) -
                      RestPosition(of.ankle, compiler));
  };
  // Two reflections make the least rotation from one axis to the other.
  const Vec3d from = MirroredAcross(axis(twin), compiler);
  const Vec3d between = Normalized(from + axis(leg));
  const auto turned = [&](const Vec3d& v) {
    const Vec3d once = v - from * (2 * Dot(v, from));
    return once - between * (2 * Dot(once, between));
  };
  return {{turned(MirroredAcross(standing.points[kHeel], compiler)),
           turned(MirroredAcross(standing.points[kToe], compiler))},
          turned(standing.side)};
}

FootShape ReadFoot(const v1::Grounding& grounding, const LegBones& leg,
                   const std::vector<LegBones>& legs, double floor, const SettingReader& read,
                   Compiler& compiler) {
  const double length = LegLength(leg, compiler);
  std::optional<double> foot_height;
  if (grounding.has_foot_height())
    foot_height = read(true, grounding.foot_height(), 0, "foot_height");
  const LegBones* twin = StandingTwin(leg, legs, compiler);
  RestSole sole = StandingSole(twin != nullptr ? *twin : leg, foot_height, floor, compiler);
  if (twin != nullptr) sole = LiftedSole(leg, *twin, sole, compiler);

  const Path lock_path = read.path.Field("foot_lock");
  FootShape foot = {
      .to_hip = compiler.Read(leg.hip),
      .to_knee = compiler.Read(leg.knee),
      .to_ankle = compiler.Read(leg.ankle),
      .has_toe = Length(sole.points[kToe] - sole.points[kHeel]) > 0,
      .ankle_height = static_cast<float>(Length(sole.points[kHeel])),
      .length = static_cast<float>(length),
      .ray_up = read(grounding.has_ray_up(), grounding.ray_up(), 0.75 * length, "ray_up"),
      .ray_down = read(grounding.has_ray_down(), grounding.ray_down(), 0.75 * length, "ray_down"),
      .max_step = read(grounding.has_max_step(), grounding.max_step(), 0.6 * length, "max_step"),
      .contact = ReadContact(grounding, length, {lock_path, read.problems}),
  };
  const Skeleton& skeleton = compiler.skeleton();
  foot.side = skeleton.RestDirectionInto(foot.to_ankle, sole.side).As<float>();
  for (const size_t i : {kHeel, kToe}) {
    Transformd point = {RestPosition(leg.ankle, compiler) + sole.points[i]};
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
  const double floor = RestFloor(grounding, with_toes, compiler);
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

#include "solvers/locomotion/walking_body.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "solvers/animation/gait.h"

namespace sinew {
namespace {

// In legs' lengths. A heel strikes the ground behind its ankle.
constexpr float kHeelBehind = 0.05F;
// An ankle that stands higher than this is a hock.
constexpr double kHighestAnkle = 0.26;

// The leg that ends in `ankle`: its parent is the knee, and the knee's the hip.
std::optional<LegBones> LegAbove(BoneIndex ankle, const Compiler& compiler) {
  for (const LimbRoles& roles : AllLimbRoles()) {
    const std::optional<BoneIndex> hip = compiler.roles.Find(roles.root);
    const std::optional<BoneIndex> knee = compiler.roles.Find(roles.mid);
    if (compiler.roles.Find(roles.tip) != ankle || !hip || !knee) continue;
    return LegBones{*hip, *knee, ankle, compiler.roles.Find(roles.toes)};
  }
  const BonePath path = compiler.skeleton().PathTo(ankle);
  if (path.size() < 4) return std::nullopt;
  return LegBones{path[path.size() - 3], path[path.size() - 2], ankle};
}

std::vector<LegBones> NamedLegs(const google::protobuf::RepeatedPtrField<std::string>& feet,
                                const Path& path, const Compiler& compiler) {
  std::vector<LegBones> legs;
  for (int i = 0; i < feet.size() && legs.size() <= kMostWalkingLegs; ++i) {
    const Path at = path.Item("feet", i);
    const std::optional<BoneIndex> ankle = compiler.Bone(feet[i], at);
    if (!ankle) continue;
    if (std::ranges::find(legs, *ankle, &LegBones::ankle) != legs.end()) {
      compiler.problems().Error(code::kDuplicate, at, "it is listed already; remove one");
    } else if (const std::optional<LegBones> leg = LegAbove(*ankle, compiler)) {
      legs.push_back(*leg);
    } else {
      compiler.problems().Error(code::kMissing, at,
                                absl::StrCat(compiler.QuotedName(*ankle),
                                             " has no knee, hip and body above it; name an ankle"));
    }
  }
  return legs;
}

// The grounder reports what is wrong with these.
std::vector<LegBones> GroundedLegs(const v1::Grounder& grounder, const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  const auto find = [&](const std::string& name) -> std::optional<BoneIndex> {
    const std::optional<uint32_t> number = compiler.schema().bone_names.Find(name);
    return number ? std::optional(BoneIndex{*number}) : std::nullopt;
  };
  std::vector<LegBones> legs;
  for (const v1::Grounder::Leg& message : grounder.legs()) {
    const LimbRoles* roles = FindLimbRoles(message.role());
    const std::optional<BoneIndex> ankle = find(roles != nullptr ? roles->tip : message.tip());
    std::optional<LegBones> leg = ankle ? LegAbove(*ankle, compiler) : std::nullopt;
    if (!leg || legs.size() > kMostWalkingLegs) continue;
    const BoneIndex hip = find(message.root()).value_or(leg->hip);
    const BoneIndex knee = find(message.mid()).value_or(leg->knee);
    if (!skeleton.IsBelow(*ankle, knee) || !skeleton.IsBelow(knee, hip)) continue;
    const std::optional<BoneIndex> toe = find(message.toe());
    legs.push_back({hip, knee, *ankle, toe && skeleton.IsBelow(*toe, *ankle) ? toe : leg->toe});
  }
  return legs;
}

// Of the joints between each low end and the body, the three that span the most. A tail that hangs
// to the floor has no twin.
std::vector<LegBones> LegsOnTheFloor(const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  const BonePath ends = LowestEnds(skeleton, compiler.up);
  const auto aside = [&](BoneIndex bone) {
    return Dot(RestPosition(bone, compiler), Cross(compiler.up, compiler.forward));
  };
  std::vector<LegBones> legs;
  for (const BoneIndex end : ends) {
    std::optional<LegBones> longest;
    const BonePath path = skeleton.PathTo(end);
    for (size_t i = 3; i < path.size(); ++i) {
      const LegBones leg = {path[i - 2], path[i - 1], path[i]};
      // Toes may branch below an ankle, but not to both sides of the body.
      const bool is_shared = std::ranges::any_of(ends, [&](BoneIndex other) {
        if (other == leg.ankle || !skeleton.IsBelow(other, leg.hip)) return false;
        return !skeleton.IsBelow(other, leg.ankle) || aside(other) * aside(end) < 0;
      });
      if (!is_shared && (!longest || LegLength(leg, compiler) > LegLength(*longest, compiler))) {
        longest = leg;
      }
    }
    if (longest && std::ranges::find(legs, longest->ankle, &LegBones::ankle) == legs.end()) {
      legs.push_back(*longest);
    }
  }
  std::vector<LegBones> paired;
  for (const LegBones& leg : legs) {
    const auto is_twin = [&](const LegBones& other) {
      const double length = LegLength(leg, compiler);
      return AreAbreast(leg, other, compiler) &&
             std::abs(LegLength(other, compiler) - length) < 0.1 * length;
    };
    if (std::ranges::any_of(legs, is_twin)) paired.push_back(leg);
  }
  std::ranges::sort(paired, {}, &LegBones::ankle);
  return paired;
}

std::vector<LegBones> UsualLegs(const v1::Rig& rig, const Compiler& compiler) {
  for (const v1::IkSet& set : rig.sets()) {
    for (const v1::Solver& solver : set.solvers()) {
      std::vector<LegBones> legs = GroundedLegs(solver.grounder(), compiler);
      if (legs.size() >= 2) return legs;
    }
  }
  std::vector<LegBones> legs;
  for (const char* role : {"leftFoot", "rightFoot"}) {
    const std::optional<BoneIndex> ankle = compiler.roles.Find(role);
    if (const auto leg = ankle ? LegAbove(*ankle, compiler) : std::nullopt) legs.push_back(*leg);
  }
  return legs.size() == 2 ? legs : LegsOnTheFloor(compiler);
}

std::optional<BoneIndex> PelvisAbove(const std::vector<LegBones>& legs, const Compiler& compiler) {
  const auto carries_all = [&](BoneIndex bone) {
    return std::ranges::all_of(
        legs, [&](const LegBones& leg) { return compiler.skeleton().IsBelow(leg.hip, bone); });
  };
  std::optional<BoneIndex> pelvis = compiler.roles.Find("hips");
  if (pelvis && carries_all(*pelvis)) return pelvis;
  pelvis = legs[0].hip;
  while (pelvis && !carries_all(*pelvis)) pelvis = compiler.skeleton().parent(*pelvis);
  return pelvis;
}

// The least rotation from one unit vector to another that is not opposite.
Quatd ArcBetween(const Vec3d& from, const Vec3d& to) {
  const Vec3d half = Normalized(from + to);
  const Vec3d axis = Cross(from, half);
  return Length(half) > 0 ? Quatd{axis.x, axis.y, axis.z, Dot(from, half)} : Quatd{};
}

WalkingLeg MeasureLeg(const LegBones& bones, const RestSole& sole, const WalkingBody& body,
                      const Compiler& compiler) {
  const Transformd ankle = compiler.skeleton().RestInCharacter(bones.ankle);
  const Quatd level =
      Length(sole.heel) > 0 ? ArcBetween(Normalized(sole.heel) * -1, body.up) : Quatd{};
  const Planar to_toe = OnFloor(body.ToBody(Rotate(level, sole.toe - sole.heel)));
  WalkingLeg leg = {.bones = bones,
                    .stepping = {.sole = Length(to_toe)},
                    .foot = {static_cast<float>(Length(sole.heel) / body.length)},
                    .rest_place = OnFloor(body.ToBody(ankle.translation))};
  FootGeometry& foot = leg.foot;
  foot.is_stump = leg.stepping.sole == 0;
  foot.on_toes = bones.toe && foot.ankle_height > kHighestAnkle &&
                 !compiler.roles.RoleOf(bones.ankle).ends_with("Foot");
  if (foot.is_stump) {
    foot.heel = foot.toe = {0, foot.ankle_height};
  } else if (foot.on_toes) {
    const Vec3d down = RestPosition(*bones.toe, compiler) - ankle.translation;
    const double height = foot.ankle_height + body.ToBody(Rotate(level, down)).y;
    foot.heel = foot.toe = {leg.stepping.sole, static_cast<float>(height)};
  } else {
    foot.heel = {-kHeelBehind, 0};
    foot.toe = {leg.stepping.sole, 0};
  }
  leg.rest_yaw = HeadingOf(to_toe);
  leg.flat = AboutAxis(body.up, -leg.rest_yaw) * level * ankle.rotation;
  return leg;
}

void PairLegs(WalkingBody& body, const Compiler& compiler) {
  const auto hip_of = [&](size_t leg) {
    return body.ToBody(RestPosition(body.legs[leg].bones.hip, compiler));
  };
  for (size_t i = 0; i < body.legs.size(); ++i) {
    SteppingLeg& leg = body.legs[i].stepping;
    leg.partner = i;
    for (size_t k = 0; k < body.legs.size(); ++k) {
      if (!AreAbreast(body.legs[i].bones, body.legs[k].bones, compiler)) continue;
      const bool is_nearer =
          Length(hip_of(k) - hip_of(i)) < Length(hip_of(leg.partner) - hip_of(i));
      if (leg.partner == i || is_nearer) leg.partner = k;
    }
    leg.side = hip_of(i).x >= hip_of(leg.partner).x ? 1 : -1;
  }
}

}  // namespace

std::vector<SteppingLeg> WalkingBody::SteppingLegs() const {
  std::vector<SteppingLeg> stepping;
  for (const WalkingLeg& leg : legs) stepping.push_back(leg.stepping);
  return stepping;
}

GaitStyle WalkingBody::StandingAtRest() const {
  GaitStyle style;
  for (const WalkingLeg& leg : legs)
    style.legs.push_back(StandingLeg(leg.rest_place, leg.rest_yaw, 0));
  return style;
}

std::optional<WalkingBody> FindWalkingBody(
    const v1::Rig& rig, const google::protobuf::RepeatedPtrField<std::string>& feet,
    const Path& path, const Compiler& compiler) {
  Problems& problems = compiler.problems();
  const uint64_t errors = problems.error_count();
  std::vector<LegBones> legs =
      feet.empty() ? UsualLegs(rig, compiler) : NamedLegs(feet, path, compiler);
  if (problems.error_count() > errors) return std::nullopt;
  if (legs.size() < 2 || legs.size() > kMostWalkingLegs) {
    problems.Error(
        code::kMissing, path.Field("feet"),
        absl::StrCat(legs.size() < 2 ? "no pair of legs was found" : "there are too many legs",
                     "; name from 2 to ", kMostWalkingLegs, " ankles"));
    return std::nullopt;
  }
  const std::optional<BoneIndex> pelvis = PelvisAbove(legs, compiler);
  WalkingBody body = {.left = Normalized(Cross(compiler.up, compiler.forward)), .up = compiler.up};
  body.forward = Cross(body.left, body.up);
  for (LegBones& leg : legs) {
    if (!leg.toe) leg.toe = FindToe(leg, compiler);
    body.length += LegLength(leg, compiler) / static_cast<double>(legs.size());
  }
  if (!pelvis || !(body.length > 1e-9 && body.length < 1e12)) {
    problems.Error(code::kMissing, path.Field("feet"),
                   "these legs have no length, or no bone above them all; name other ankles");
    return std::nullopt;
  }
  body.pelvis = *pelvis;
  const double floor = RestFloor(legs, std::nullopt, compiler);
  for (const LegBones& leg : legs) {
    body.legs.push_back(
        MeasureLeg(leg, FindSole(leg, legs, std::nullopt, floor, compiler), body, compiler));
  }
  PairLegs(body, compiler);
  return body;
}

}  // namespace sinew

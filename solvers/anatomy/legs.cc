#include "solvers/anatomy/legs.h"

#include <algorithm>

namespace sinew {
namespace {

double RestHeight(BoneIndex bone, const Compiler& compiler) {
  return Dot(RestPosition(bone, compiler), compiler.up);
}

BonePath ChildBones(BoneIndex parent, const Skeleton& skeleton) {
  BonePath children;
  for (uint32_t i = 0; i < skeleton.bone_count(); ++i) {
    if (skeleton.parent(BoneIndex{i}) == parent) children.push_back(BoneIndex{i});
  }
  return children;
}

// Left for right.
Vec3d MirroredAcross(const Vec3d& v, const Compiler& compiler) {
  const Vec3d side = Normalized(Cross(compiler.up, compiler.forward));
  return v - side * (2 * Dot(v, side));
}

// The leg on the other side, if the rest pose stands on that one and has `leg` in the air.
const LegBones* StandingTwin(const LegBones& leg, std::span<const LegBones> legs,
                             const Compiler& compiler) {
  const double length = LegLength(leg, compiler);
  for (const LegBones& other : legs) {
    if (AreAbreast(leg, other, compiler) &&
        std::abs(LegLength(other, compiler) - length) < 0.02 * length &&
        RestHeight(leg.ankle, compiler) - RestHeight(other.ankle, compiler) > 0.01 * length) {
      return &other;
    }
  }
  return nullptr;
}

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
  return {heel, heel + to_toe - compiler.up * Dot(to_toe, compiler.up),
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
  return {turned(MirroredAcross(standing.heel, compiler)),
          turned(MirroredAcross(standing.toe, compiler)), turned(standing.side)};
}

}  // namespace

Vec3d RestPosition(BoneIndex bone, const Compiler& compiler) {
  return compiler.skeleton().RestInCharacter(bone).translation;
}

double LegLength(const LegBones& leg, const Compiler& compiler) {
  const Vec3d knee = RestPosition(leg.knee, compiler);
  return Length(knee - RestPosition(leg.hip, compiler)) +
         Length(RestPosition(leg.ankle, compiler) - knee);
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

bool AreAbreast(const LegBones& leg, const LegBones& other, const Compiler& compiler) {
  const Vec3d apart = RestPosition(other.hip, compiler) - RestPosition(leg.hip, compiler);
  return Length(apart + MirroredAcross(apart, compiler)) < Length(apart);
}

double RestFloor(std::span<const LegBones> legs, std::optional<double> foot_height,
                 const Compiler& compiler) {
  const LegBones& leg = *std::ranges::min_element(
      legs, {}, [&](const LegBones& each) { return RestHeight(each.ankle, compiler); });
  const double length = LegLength(leg, compiler);
  const double ankle = RestHeight(leg.ankle, compiler);
  const double lowest = std::min(ankle, leg.toe ? RestHeight(*leg.toe, compiler) : ankle);
  if (lowest > -0.05 * length && lowest < (leg.toe ? 0.25 : 0.5) * length) return 0;
  if (foot_height) return ankle - *foot_height;
  return lowest < ankle ? lowest : ankle - 0.08 * length;
}

RestSole FindSole(const LegBones& leg, std::span<const LegBones> legs,
                  std::optional<double> foot_height, double floor, const Compiler& compiler) {
  const LegBones* twin = StandingTwin(leg, legs, compiler);
  const RestSole sole = StandingSole(twin != nullptr ? *twin : leg, foot_height, floor, compiler);
  return twin != nullptr ? LiftedSole(leg, *twin, sole, compiler) : sole;
}

}  // namespace sinew

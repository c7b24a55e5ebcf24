#include "solvers/ik/weapon_aim/weapon_aim_shape.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "solvers/ik/limb/limb_shape.h"
#include "solvers/ik/read_links.h"
#include "solvers/ik/role_forms.h"

namespace sinew {
namespace {

bool NamesAnArm(const v1::Limb& arm) {
  return !arm.role().empty() || !arm.root().empty() || !arm.mid().empty() || !arm.tip().empty();
}

// The roles of the arm that `bone` hangs from, and of the opposite one. Null if it is on neither.
std::pair<const LimbRoles*, const LimbRoles*> ArmsByRole(BoneIndex bone, const Compiler& compiler) {
  const LimbRoles* left = FindLimbRoles("leftArm");
  const LimbRoles* right = FindLimbRoles("rightArm");
  for (const auto& arms : {std::pair(right, left), std::pair(left, right)}) {
    const std::optional<BoneIndex> root = compiler.roles.Find(arms.first->root);
    if (root && compiler.skeleton().IsBelow(bone, *root)) return arms;
  }
  return {};
}

// `message`, with roles for the arms that it does not name, where the rig has them.
v1::WeaponAim WithDefaultArms(v1::WeaponAim message, BoneIndex muzzle, const Compiler& compiler) {
  const auto [holding, other] = ArmsByRole(muzzle, compiler);
  if (holding == nullptr) return message;
  if (!NamesAnArm(message.holding_arm())) message.mutable_holding_arm()->set_role(holding->limb);
  if (!NamesAnArm(message.other_arm()) && compiler.roles.Find(other->root)) {
    message.mutable_other_arm()->set_role(other->limb);
  }
  return message;
}

std::optional<LimbShape> ReadWeaponArm(const v1::Limb& arm, std::string_view why_unnamed,
                                       const Path& path, Compiler& compiler) {
  if (!arm.target().empty()) {
    compiler.problems().Error(code::kConflict, path.Field("target"),
                              "the weapon decides where this hand goes; remove the target");
  }
  if (NamesAnArm(arm)) return ReadLimbShape(arm, path, compiler);
  compiler.problems().Error(
      code::kMissing, path,
      absl::StrCat(std::string(why_unnamed), "; name the arm's `root` and `tip`, or its `role`"));
  return std::nullopt;
}

// The path from below the holding hand to a point on the weapon. Empty after an error.
BonePath ReadWeaponPoint(BoneIndex point, const LimbShape& holding, const Path& path,
                         Compiler& compiler) {
  if (!compiler.RequireBelow(point, holding.tip.bone, path)) return {};
  if (!SpendSweeps(compiler.Read(point).size(), path, compiler)) return {};
  return compiler.skeleton().PathBelow(holding.tip.bone, point);
}

bool RequireApart(const LimbShape& holding, const LimbShape& other, const Path& path,
                  const Compiler& compiler) {
  const BoneIndex a = holding.root.bone;
  const BoneIndex b = other.root.bone;
  if (a != b && !compiler.skeleton().IsBelow(a, b) && !compiler.skeleton().IsBelow(b, a)) {
    return true;
  }
  compiler.problems().Error(
      code::kConflict, path,
      absl::StrCat("one arm would carry the other, from ", compiler.QuotedName(a), " and ",
                   compiler.QuotedName(b), "; start each at its own shoulder"));
  return false;
}

std::optional<WeaponShape::Grip> ReadGrip(const v1::WeaponAim& message, const LimbShape& holding,
                                          const Path& path, Compiler& compiler) {
  const Path at_arm = path.Field("other_arm");
  const Path at_grip = path.Field("foregrip");
  std::optional<LimbShape> arm = ReadWeaponArm(
      message.other_arm(), "the rig's roles give no arm for the foregrip", at_arm, compiler);
  const std::optional<BoneIndex> point = compiler.BoneOrSocket(message.foregrip(), at_grip);
  BonePath foregrip = point ? ReadWeaponPoint(*point, holding, at_grip, compiler) : BonePath();
  if (!arm || !RequireApart(holding, *arm, at_arm, compiler) || foregrip.empty()) {
    return std::nullopt;
  }
  BonePath to_hand = compiler.Read(arm->tip.bone);
  return WeaponShape::Grip{*std::move(arm), std::move(to_hand), std::move(foregrip),
                           message.match_grip_rotation()};
}

std::vector<BonePath> ReadPivots(const v1::WeaponAim& message, const WeaponShape& shape,
                                 const Path& path, Compiler& compiler) {
  std::vector<std::optional<BoneIndex>> ends = {shape.arm.root.bone};
  if (!message.pivot().empty()) {
    ends = {compiler.BoneOrSocket(message.pivot(), path.Field("pivot"))};
  } else if (shape.grip) {
    ends.emplace_back(shape.grip->arm.root.bone);
  } else if (message.foregrip().empty() && NamesAnArm(message.other_arm())) {
    const Path at = path.Field("other_arm");
    const std::optional<v1::Limb> idle = WithBonesNamed(message.other_arm(), at, compiler);
    if (idle) ends.push_back(compiler.Bone(idle->root(), at.Field("root")));
  }
  std::vector<BonePath> pivots;
  for (const std::optional<BoneIndex>& end : ends) {
    if (end) pivots.push_back(compiler.Read(*end));
  }
  return pivots;
}

void AddTurnedJoints(const LimbShape& arm, std::vector<Joint>& joints) {
  joints.insert(joints.end(), {arm.root, arm.mid, arm.tip});
  for (const TwistBone& twist : arm.twist_bones) joints.push_back({.bone = twist.from_mid.back()});
}

// The neck takes half of the head's share, unless an arm hangs from it.
void ReadHead(double head_weight, const Path& path, Compiler& compiler, WeaponShape& shape) {
  const float weight = ReadFloat(head_weight, kUnitRange, path, compiler.problems());
  if (weight == 0) return;
  const std::optional<BoneIndex> head = compiler.roles.Require("head", path, compiler.problems());
  if (!head) return;
  const Skeleton& skeleton = compiler.skeleton();
  const auto carries_an_arm = [&](BoneIndex bone) {
    return skeleton.IsBelow(shape.arm.tip.bone, bone) ||
           (shape.grip && skeleton.IsBelow(shape.grip->arm.tip.bone, bone));
  };
  if (carries_an_arm(*head)) {
    compiler.problems().Error(
        code::kConflict, path,
        absl::StrCat("an arm hangs from the head, ", compiler.QuotedName(*head),
                     ", so turning it would spoil the aim; remove `head_weight`"));
    return;
  }
  const auto add = [&](BoneIndex bone, float share) {
    shape.head.push_back({compiler.Move(bone), compiler.Read(bone), share});
    shape.turned.push_back(shape.head.back().joint);
  };
  const std::optional<BoneIndex> neck = compiler.roles.Find("neck");
  if (neck && skeleton.IsBelow(*head, *neck) && !carries_an_arm(*neck)) add(*neck, weight / 2);
  add(*head, weight);
}

float ReadTurnLimit(double degrees, const Path& path, const Compiler& compiler) {
  return static_cast<float>(ReadNumber(degrees, {0, 90}, path, compiler.problems()) *
                            kRadiansPerDegree);
}

}  // namespace

std::optional<WeaponShape> ReadWeaponShape(const v1::WeaponAim& message, const Path& path,
                                           Compiler& compiler) {
  const Vec3d left = Normalized(Cross(compiler.up, compiler.forward));
  WeaponShape shape = {
      .forward = Cross(left, compiler.up).As<float>(),
      .up = compiler.up.As<float>(),
      .left = left.As<float>(),
      .max_pitch = ReadTurnLimit(message.has_max_pitch_degrees() ? message.max_pitch_degrees() : 45,
                                 path.Field("max_pitch_degrees"), compiler),
      .max_yaw = ReadTurnLimit(message.max_yaw_degrees(), path.Field("max_yaw_degrees"), compiler)};

  const std::optional<BoneIndex> muzzle =
      compiler.BoneOrSocket(message.muzzle(), path.Field("muzzle"));
  if (!muzzle) return std::nullopt;
  const v1::WeaponAim named = WithDefaultArms(message, *muzzle, compiler);
  std::optional<LimbShape> arm = ReadWeaponArm(
      named.holding_arm(),
      absl::StrCat(compiler.QuotedName(*muzzle), " is below no arm of the rig's roles"),
      path.Field("holding_arm"), compiler);
  if (!arm) return std::nullopt;
  shape.arm = *std::move(arm);
  shape.to_hand = compiler.Read(shape.arm.tip.bone);
  shape.muzzle = ReadWeaponPoint(*muzzle, shape.arm, path.Field("muzzle"), compiler);
  const bool two_handed = !message.foregrip().empty();
  if (two_handed) shape.grip = ReadGrip(named, shape.arm, path, compiler);
  shape.pivots = ReadPivots(named, shape, path, compiler);
  if (shape.muzzle.empty() || shape.pivots.empty() || two_handed != shape.grip.has_value()) {
    return std::nullopt;
  }

  AddTurnedJoints(shape.arm, shape.turned);
  if (shape.grip) AddTurnedJoints(shape.grip->arm, shape.turned);
  ReadHead(message.head_weight(), path.Field("head_weight"), compiler, shape);
  return shape;
}

}  // namespace sinew

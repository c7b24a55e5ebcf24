#include "solvers/ik/limb/limb_shape.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "solvers/ik/read_links.h"
#include "solvers/ik/role_forms.h"

namespace sinew {
namespace {

// Of the bones between root and tip, the one whose distances to them are most alike.
std::optional<BoneIndex> ChooseMid(BoneIndex root, BoneIndex tip, const Path& path,
                                   const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  const BonePath below = skeleton.PathBelow(root, tip);
  if (below.size() == 1) {
    compiler.problems().Error(
        code::kMissing, path.Field("tip"),
        absl::StrCat("no joint lies between ", compiler.QuotedName(root), " and ",
                     compiler.QuotedName(tip), "; name a root farther up or a tip farther down"));
    return std::nullopt;
  }
  std::vector<double> along;
  double scale = 1;
  for (const BoneIndex bone : below) {
    const Transformd& rest = skeleton.rest(bone);
    along.push_back((along.empty() ? 0 : along.back()) + Length(rest.translation) * scale);
    scale *= std::abs(rest.scale.x);
  }
  const double half = along.back() / 2;
  const auto nearest = std::min_element(along.begin(), along.end() - 1, [&](double a, double b) {
    return std::abs(a - half) < std::abs(b - half);
  });
  const BoneIndex mid = below[static_cast<size_t>(nearest - along.begin())];
  if (below.size() > 2) {
    compiler.problems().Warning(
        code::kAmbiguous, path.Field("mid"),
        absl::StrCat(below.size() - 1, " joints lie between root and tip, and ",
                     compiler.QuotedName(mid), " was taken to bend; name one in `mid`"));
  }
  return mid;
}

// See LimbShape::straight_axis.
Vec3d StraightAxis(const LimbShape& shape, const std::optional<Vec3d>& hint,
                   const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  const Transformd mid = skeleton.RestInCharacter(shape.mid.bone);
  const Vec3d upper =
      Normalized(mid.translation - skeleton.RestInCharacter(shape.root.bone).translation);
  const Vec3d lower =
      Normalized(skeleton.RestInCharacter(shape.tip.bone).translation - mid.translation);
  const Vec3d line = Normalized(upper + lower);

  Vec3d axis = {1, 0, 0};
  for (const Vec3d& candidate :
       {Cross(hint.value_or(Vec3d{}), line), Cross(upper, lower), Cross(compiler.forward, line),
        Cross(compiler.up, line), Cross(compiler.forward, lower), Cross(compiler.up, lower)}) {
    if (Length(candidate) > 1e-3) {
      axis = Normalized(candidate);
      break;
    }
  }
  const Vec3d scale_above = skeleton.RestInCharacter(shape.upper.back()).scale;
  const Vec3d in_parent = MirrorAxis(
      Rotate(Inverse(skeleton.RestInCharacter(shape.upper.back()).rotation), axis), scale_above);
  const Transformd& local = skeleton.rest(shape.mid.bone);
  const Vec3d in_joint = Rotate(Inverse(local.rotation), in_parent);
  // A shear above the limb can leave that leaning along the lower bone.
  const Vec3d bone = Normalized(local.scale * skeleton.RestAlong(shape.lower).translation);
  const Vec3d square = in_joint - bone * Dot(in_joint, bone);
  return Normalized(Length(square) > 1e-3 ? square : in_joint);
}

std::optional<BoneIndex> ReadTwistBone(const std::string& name, const LimbShape& shape,
                                       const Path& path, const Compiler& compiler) {
  const std::optional<BoneIndex> bone = compiler.Bone(name, path);
  if (!bone || !compiler.RequireBelow(*bone, shape.mid.bone, path)) return std::nullopt;
  const bool repeated = std::ranges::any_of(
      shape.twist_bones, [&](const TwistBone& other) { return other.from_mid.back() == *bone; });
  if (repeated) {
    compiler.problems().Error(code::kDuplicate, path, "it is listed already; remove one");
  } else if (*bone == shape.tip.bone || compiler.skeleton().IsBelow(*bone, shape.tip.bone)) {
    compiler.problems().Error(
        code::kConflict, path,
        absl::StrCat(compiler.QuotedName(*bone),
                     " turns with the tip already; name a bone between the middle joint and it"));
  } else {
    return bone;
  }
  return std::nullopt;
}

void ReadTwistBones(const v1::Limb& limb, const Path& path, Compiler& compiler, LimbShape& shape) {
  const Skeleton& skeleton = compiler.skeleton();
  const Vec3d to_tip = skeleton.RestAlong(shape.lower).translation;
  for (int i = 0; i < limb.twist_bones_size(); ++i) {
    const v1::Limb::TwistBone& message = limb.twist_bones(i);
    const Path at = path.Item("twist_bones", i);
    float share = ReadFloat(message.share(), kUnitRange, at.Field("share"), compiler.problems());
    const std::optional<BoneIndex> bone =
        ReadTwistBone(message.bone(), shape, at.Field("bone"), compiler);
    if (!bone) continue;
    if (!SpendSweeps(compiler.Read(*bone).size(), at, compiler)) return;
    const bool carries_tip = skeleton.IsBelow(shape.tip.bone, *bone);
    if (!compiler.Move(*bone).free() || (carries_tip && shape.tip.hinged)) {
      compiler.problems().Warning(code::kNoEffect, at,
                                  "a share of the roll heeds neither this bone's joint nor the "
                                  "tip's hinge; remove that joint, or this entry");
    }
    TwistBone& twist = shape.twist_bones.emplace_back();
    twist.from_mid = skeleton.PathBelow(shape.mid.bone, *bone);
    if (carries_tip) twist.to_tip = skeleton.PathBelow(*bone, shape.tip.bone);
    if (!message.has_share() && Dot(to_tip, to_tip) > 0) {
      const Vec3d place = skeleton.RestAlong(twist.from_mid).translation;
      share = static_cast<float>(std::clamp(Dot(place, to_tip) / Dot(to_tip, to_tip), 0.0, 1.0));
    }
    twist.own_share = share;
  }

  std::ranges::stable_sort(shape.twist_bones, {},
                           [](const TwistBone& twist) { return twist.from_mid.size(); });
  for (TwistBone& twist : shape.twist_bones) {
    for (const TwistBone& other : shape.twist_bones) {
      if (skeleton.IsBelow(twist.from_mid.back(), other.from_mid.back())) {
        twist.own_share -= other.own_share;
      }
    }
  }
}

void WarnOfZeroLength(BoneSpan bone, BoneIndex from, const Path& path, const Compiler& compiler) {
  if (Length(compiler.skeleton().RestAlong(bone).translation) > 0) return;
  compiler.problems().Warning(
      code::kZeroLength, path,
      absl::StrCat(compiler.QuotedName(bone.back()), " rests on ", compiler.QuotedName(from),
                   ", so the limb can point but not bend; name joints that lie apart"));
}

}  // namespace

std::optional<LimbShape> ReadLimbShape(const v1::Limb& message, const Path& path,
                                       Compiler& compiler) {
  const std::optional<v1::Limb> named = WithBonesNamed(message, path, compiler);
  if (!named) return std::nullopt;
  const v1::Limb& limb = *named;
  Problems& problems = compiler.problems();
  LimbShape shape;
  if (const LimbRoles* roles = FindLimbRoles(limb.role()))
    shape.straight_sine = StraightSine(*roles);
  shape.softness = ReadFloat(limb.softness(), kUnitRange, path.Field("softness"), problems);
  shape.rotation_weight = ReadFloat(limb.has_rotation_weight() ? limb.rotation_weight() : 1,
                                    kUnitRange, path.Field("rotation_weight"), problems);
  std::optional<Vec3d> hint;
  if (limb.has_bend_hint())
    hint = ReadDirection(limb.bend_hint(), path.Field("bend_hint"), problems);

  const std::optional<BoneIndex> root = compiler.Bone(limb.root(), path.Field("root"));
  std::optional<BoneIndex> mid;
  if (!limb.mid().empty()) mid = compiler.Bone(limb.mid(), path.Field("mid"));
  const std::optional<BoneIndex> tip = compiler.Bone(limb.tip(), path.Field("tip"));
  if (!root || !tip || !compiler.RequireBelow(*tip, *root, path.Field("tip"))) return std::nullopt;
  if (limb.mid().empty()) mid = ChooseMid(*root, *tip, path, compiler);
  if (!mid || !compiler.RequireBelow(*mid, *root, path.Field("mid")) ||
      !compiler.RequireBelow(*tip, *mid, path.Field("mid"))) {
    return std::nullopt;
  }

  const BonePath all = compiler.Read(*tip);
  const auto twist_bones = static_cast<uint64_t>(limb.twist_bones_size());
  if (!problems.WithinLimit(twist_bones, compiler.limits().twist_bones, "twist_bones",
                            path.Field("twist_bones")) ||
      !SpendSweeps(all.size(), path, compiler)) {
    return std::nullopt;
  }
  const auto at_root = std::ranges::find(all, *root);
  const auto at_mid = std::ranges::find(all, *mid);
  shape.above = {all.begin(), at_root};
  shape.upper = {at_root, at_mid};
  shape.lower = {at_mid + 1, all.end()};
  shape.root = compiler.Move(*root);
  shape.mid = compiler.Move(*mid);
  shape.tip = compiler.Move(*tip);
  shape.straight_axis = StraightAxis(shape, hint, compiler).As<float>();
  ReadTwistBones(limb, path, compiler, shape);

  CheckScales(all, shape.above.size(), path, compiler);
  WarnOfZeroLength(compiler.skeleton().PathBelow(*root, *mid), *root, path.Field("mid"), compiler);
  WarnOfZeroLength(shape.lower, *mid, path.Field("tip"), compiler);
  return shape;
}

}  // namespace sinew

#include "solvers/ik/role_forms.h"

namespace sinew {
namespace {

bool NameByRole(const std::string& role, std::string& name, const Path& path,
                const Compiler& compiler) {
  const std::optional<BoneIndex> bone = compiler.roles.Require(role, path, compiler.problems());
  if (bone) name = compiler.schema().bone_names[Number(*bone)];
  return bone.has_value();
}

bool NamesNoBones(const std::string& names, const Path& path, const Compiler& compiler) {
  if (names.empty()) return true;
  compiler.problems().Error(code::kConflict, path.Field("role"),
                            "it names both a role and bones; keep one or the other");
  return false;
}

// Whether the rest pose bends the limb by too little to say which way it goes.
bool RestsStraight(const LimbRoles& limb, const Compiler& compiler) {
  const auto place = [&](const std::string& role) {
    const BoneIndex bone = compiler.roles.Find(role).value_or(BoneIndex{});
    return compiler.skeleton().RestInCharacter(bone).translation;
  };
  const Vec3d upper = Normalized(place(limb.mid) - place(limb.root));
  const Vec3d lower = Normalized(place(limb.tip) - place(limb.mid));
  return Length(Cross(upper, lower)) <= StraightSine(limb);
}

}  // namespace

// About 12 degrees for a knee, and 5 for an elbow, whose plane a straight rest pose says less of.
float StraightSine(const LimbRoles& limb) { return limb.toes.empty() ? 0.09F : 0.2F; }

std::optional<v1::Limb> WithBonesNamed(v1::Limb limb, const Path& path, const Compiler& compiler) {
  if (limb.role().empty()) return limb;
  const LimbRoles* roles = ResolveLimbRoles(limb.role(), path.Field("role"), compiler.problems());
  if (roles == nullptr || !NamesNoBones(limb.root() + limb.mid() + limb.tip(), path, compiler)) {
    return std::nullopt;
  }
  const bool has_root = NameByRole(roles->root, *limb.mutable_root(), path, compiler);
  const bool has_mid = NameByRole(roles->mid, *limb.mutable_mid(), path, compiler);
  const bool has_tip = NameByRole(roles->tip, *limb.mutable_tip(), path, compiler);
  if (!has_root || !has_mid || !has_tip) return std::nullopt;
  if (!limb.has_bend_hint() && RestsStraight(*roles, compiler)) {
    Write(compiler.forward * (roles->toes.empty() ? -1 : 1), *limb.mutable_bend_hint());
  }
  return limb;
}

std::optional<v1::LookAt> WithBonesNamed(v1::LookAt look, const Path& path,
                                         const Compiler& compiler) {
  if (!look.tip().empty()) return look;
  if (!NameByRole("head", *look.mutable_tip(), path, compiler)) return std::nullopt;
  const Skeleton& skeleton = compiler.skeleton();
  const BoneIndex head = compiler.roles.Find("head").value_or(BoneIndex{});
  for (const char* role : {"spine", "chest", "upperChest", "neck"}) {
    const std::optional<BoneIndex> bone = compiler.roles.Find(role);
    if (look.root().empty() && bone && skeleton.IsBelow(head, *bone)) {
      look.set_root(compiler.schema().bone_names[Number(*bone)]);
    }
  }
  if (!look.has_axis()) {
    Write(skeleton.RestDirectionInto(skeleton.PathTo(head), compiler.forward),
          *look.mutable_axis());
  }
  return look;
}

std::optional<v1::Aim> WithBonesNamed(v1::Aim aim, const Path& path, const Compiler& compiler) {
  if (aim.role().empty()) return aim;
  if (!NamesNoBones(aim.root() + aim.tip(), path, compiler)) return std::nullopt;
  const Path at = path.Field("role");
  const LimbRoles* limb = FindLimbRoles(aim.role());
  const bool has_root =
      limb == nullptr || NameByRole(limb->root, *aim.mutable_root(), at, compiler);
  const bool has_tip =
      NameByRole(limb == nullptr ? aim.role() : limb->tip, *aim.mutable_tip(), at, compiler);
  return has_root && has_tip ? std::optional(aim) : std::nullopt;
}

}  // namespace sinew

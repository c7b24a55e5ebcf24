#include "solvers/core/roles.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"
#include "solvers/core/role_names.h"

namespace sinew {
namespace {

std::vector<std::string> ListRoleNames() {
  std::vector<std::string> names = {"hips", "spine", "chest", "upperChest", "neck", "head", "jaw"};
  for (const char* side : {"left", "right"}) {
    for (const char* part :
         {"Eye", "Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes",
          "ThumbMetacarpal", "ThumbProximal", "ThumbDistal"}) {
      names.push_back(absl::StrCat(side, part));
    }
    for (const char* finger : {"Index", "Middle", "Ring", "Little"}) {
      for (const char* joint : {"Proximal", "Intermediate", "Distal"}) {
        names.push_back(absl::StrCat(side, finger, joint));
      }
    }
  }
  return names;
}

bool CheckRoleName(const std::string& role, const Path& path, Problems& problems) {
  if (std::ranges::find(RoleNames(), role) != RoleNames().end()) return true;
  ReportUnknown(code::kUnknownRole, "role", role, RoleNames(), path, problems);
  return false;
}

}  // namespace

const std::vector<std::string>& RoleNames() {
  static const std::vector<std::string> kNames = ListRoleNames();
  return kNames;
}

const std::vector<LimbRoles>& AllLimbRoles() {
  static const std::vector<LimbRoles> kLimbs = {
      {"leftArm", "leftUpperArm", "leftLowerArm", "leftHand", ""},
      {"rightArm", "rightUpperArm", "rightLowerArm", "rightHand", ""},
      {"leftLeg", "leftUpperLeg", "leftLowerLeg", "leftFoot", "leftToes"},
      {"rightLeg", "rightUpperLeg", "rightLowerLeg", "rightFoot", "rightToes"},
  };
  return kLimbs;
}

const LimbRoles* FindLimbRoles(const std::string& name) {
  const auto found = std::ranges::find(AllLimbRoles(), name, &LimbRoles::limb);
  return found == AllLimbRoles().end() ? nullptr : &*found;
}

const LimbRoles* ResolveLimbRoles(const std::string& name, const Path& path, Problems& problems) {
  const LimbRoles* limb = FindLimbRoles(name);
  if (limb == nullptr) {
    problems.Error(code::kUnknownRole, path,
                   absl::StrCat("no limb ", Quoted(name),
                                R"(; give "leftArm", "rightArm", "leftLeg" or "rightLeg")"));
  }
  return limb;
}

Roles::Roles(const v1::Rig& rig, const Schema& schema, const Path& path, Problems& problems) {
  if (rig.roles().size() > 2 * RoleNames().size()) {
    problems.Error(code::kUnknownRole, path.Field("roles"),
                   absl::StrCat("it has ", rig.roles().size(), " entries, but there are only ",
                                RoleNames().size(), " roles; list only VRM 1.0 humanoid bones"));
    return;
  }
  const std::map<std::string, std::string> sorted(rig.roles().begin(), rig.roles().end());
  for (const auto& [role, name] : sorted) {
    const Path at = path.Entry("roles", role);
    if (!CheckRoleName(role, at, problems)) continue;
    std::optional<BoneIndex>& bone = bones_[role];
    const std::optional<uint32_t> number = schema.bone_names.Resolve(name, at, problems);
    if (!number) continue;
    if (const std::string other = RoleOf(BoneIndex{*number}); !other.empty()) {
      problems.Error(code::kDuplicate, at,
                     absl::StrCat(Quoted(name), " is the ", other, " already; give it one role"));
    } else {
      bone = BoneIndex{*number};
    }
  }
  for (const LimbRoles& limb : AllLimbRoles()) {
    CheckBelow(limb.toes, limb.tip, schema, path, problems);
    CheckBelow(limb.tip, limb.mid, schema, path, problems);
    CheckBelow(limb.mid, limb.root, schema, path, problems);
  }
}

void Roles::CheckBelow(const std::string& role, const std::string& above, const Schema& schema,
                       const Path& rig, Problems& problems) {
  const std::optional<BoneIndex> bone = Find(role);
  const std::optional<BoneIndex> ancestor = Find(above);
  if (!bone || !ancestor || schema.skeleton.IsBelow(*bone, *ancestor)) return;
  problems.Error(code::kNotBelow, rig.Entry("roles", role),
                 absl::StrCat(Quoted(schema.bone_names[Number(*bone)]), " is not below the ", above,
                              ", ", Quoted(schema.bone_names[Number(*ancestor)]),
                              "; name one of its descendants (`sinew bones` shows the tree)"));
  bones_[role].reset();
}

std::optional<BoneIndex> Roles::Find(const std::string& role) const {
  const auto found = bones_.find(role);
  return found == bones_.end() ? std::nullopt : found->second;
}

std::optional<BoneIndex> Roles::Require(const std::string& role, const Path& path,
                                        Problems& problems) const {
  if (!bones_.contains(role) && CheckRoleName(role, path, problems)) {
    problems.Error(code::kMissingRole, path,
                   absl::StrCat("no bone has the role ", Quoted(role),
                                "; add it to the rig's `roles`, or name bones in place of roles"));
  }
  return Find(role);
}

std::string Roles::RoleOf(BoneIndex bone) const {
  for (const auto& [role, holder] : bones_) {
    if (holder == bone) return role;
  }
  return "";
}

}  // namespace sinew

#include "tools/importers/roles/roles.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "solvers/core/role_names.h"
#include "solvers/format/quote.h"
#include "tools/importers/clips/reparent.h"
#include "tools/importers/json/suggest.h"
#include "tools/importers/rest_skeleton.h"
#include "tools/importers/roles/fingers.h"
#include "tools/importers/roles/humanoid.h"
#include "tools/importers/roles/twist_bones.h"

namespace sinew {
namespace {

std::optional<size_t> BoneCalled(const v1::Rig& rig, const std::string& name) {
  for (int i = 0; i < rig.bones_size(); ++i) {
    if (rig.bones(i).name() == name) return i;
  }
  return std::nullopt;
}

std::optional<size_t> BoneWithRole(const v1::Rig& rig, const std::string& role) {
  const auto entry = rig.roles().find(role);
  return entry == rig.roles().end() ? std::nullopt : BoneCalled(rig, entry->second);
}

void AddDoubt(ImportedRig& imported, std::string doubt) {
  imported.warnings.push_back(
      WarningAt(code::kRolesUnsure, PlaceInFile(imported.file), std::move(doubt)));
}

void GuessRoles(const ImportOptions& options, ImportedRig& imported) {
  v1::Rig& rig = imported.rig;
  const HumanoidGuess guess = GuessHumanoid(rig);
  imported.notes.push_back((guess.roles.empty() ? "no humanoid roles: " : "roles from ") +
                           guess.grounds);
  if (guess.roles.empty()) return;

  // With no names to go by, left and right follow from the facing.
  const bool swap_sides =
      !guess.sides_named && options.forward && VectorOf(*options.forward).dot(guess.forward) < 0;
  for (const auto& [role, bone] : guess.roles) {
    std::string sided = role;
    if (swap_sides && role.starts_with("left")) sided = "right" + role.substr(4);
    if (swap_sides && role.starts_with("right")) sided = "left" + role.substr(5);
    (*rig.mutable_roles())[sided] = rig.bones(static_cast<int>(bone)).name();
  }
  *rig.mutable_forward() = MessageOf(guess.forward);
  *rig.mutable_up() = MessageOf(guess.up);
  if (!guess.facing_doubt.empty() && !options.forward) AddDoubt(imported, guess.facing_doubt);
  for (const char* role : {"head", "leftHand", "rightHand", "leftFoot", "rightFoot"}) {
    if (rig.roles().contains(role) || options.roles.contains(role)) continue;
    AddDoubt(imported, absl::StrFormat("no bone looks like its %s; give --role %s=BONE if one is",
                                       role, role));
  }
}

// Below the hands that it has in the end. What the user has said of a role or a bone stands.
void GuessFingers(const ImportOptions& options, const RestSkeleton& skeleton, v1::Rig& rig) {
  for (const std::string side : {"left", "right"}) {
    const std::optional<size_t> hand = BoneWithRole(rig, side + "Hand");
    if (!hand) continue;
    for (const auto& [joint, bone] : FindFingers(rig, skeleton, *hand)) {
      const std::string& name = rig.bones(static_cast<int>(bone)).name();
      const auto holds_it = [&](const auto& entry) { return entry.second == name; };
      if (options.roles.contains(side + joint) || std::ranges::any_of(rig.roles(), holds_it))
        continue;
      (*rig.mutable_roles())[side + joint] = name;
    }
  }
}

absl::Status OverrideRoles(const ImportOptions& options, ImportedRig& imported) {
  v1::Rig& rig = imported.rig;
  const std::string place = PlaceInFile(imported.file, 0, "--role");
  std::map<std::string, std::string> roles(rig.roles().begin(), rig.roles().end());
  for (const auto& [role, bone] : options.roles) {
    if (!IsRoleName(role)) {
      return Refusal(code::kUnknownRole, place,
                     absl::StrCat("no role ", Quoted(role), "; ", SuggestOneOf(role, RoleNames())));
    }
    if (!bone.empty() && !BoneCalled(rig, bone)) {
      return Refusal(code::kUnknownBone, place,
                     absl::StrCat("no bone ", Quoted(bone), "; `sinew bones` lists them"));
    }
    // A bone has one role, so it gives up any that it had.
    for (const auto& [other, its_bone] : roles) {
      if (its_bone == bone && !options.roles.contains(other)) rig.mutable_roles()->erase(other);
    }
    (*rig.mutable_roles())[role] = bone;
    if (bone.empty()) rig.mutable_roles()->erase(role);
  }
  return absl::OkStatus();
}

absl::Status OverrideAxes(const ImportOptions& options, ImportedRig& imported) {
  v1::Rig& rig = imported.rig;
  if (options.forward) *rig.mutable_forward() = *options.forward;
  if (options.up) *rig.mutable_up() = *options.up;
  if ((options.forward || options.up) && rig.has_forward() && rig.has_up() &&
      VectorOf(rig.forward()).cross(VectorOf(rig.up())).isZero()) {
    return Refusal(code::kConflict, PlaceInFile(imported.file),
                   "forward and up lie along one line; give both --forward and --up");
  }
  return absl::OkStatus();
}

// A leg can only move a foot that hangs from it.
absl::Status AttachLooseFoot(const RestSkeleton& skeleton, const std::string& side,
                             ClipChoice& choice, ImportedRig& imported) {
  v1::Rig& rig = imported.rig;
  const std::optional<size_t> shin = BoneWithRole(rig, side + "LowerLeg");
  const std::optional<size_t> foot = BoneWithRole(rig, side + "Foot");
  if (!shin || !foot || skeleton.Carries(*shin, *foot) || skeleton.Carries(*foot, *shin)) {
    return absl::OkStatus();
  }

  const v1::Bone& bone = rig.bones(static_cast<int>(*foot));
  const std::string& shin_name = rig.bones(static_cast<int>(*shin)).name();
  const Eigen::Affine3d local = skeleton.Frame(*shin).inverse() * skeleton.Frame(*foot);
  const std::string loose =
      absl::StrCat("the foot ", Quoted(bone.name()), " does not hang from ", Quoted(shin_name));
  if (imported.source == RigSource::kMotionCapture || !local.matrix().allFinite()) {
    rig.mutable_roles()->erase(side + "Foot");
    rig.mutable_roles()->erase(side + "Toes");
    AddDoubt(imported, loose + ", so it has no role; parent it there and export it again");
    return absl::OkStatus();
  }
  imported.warnings.push_back(
      WarningAt(code::kReparented, PlaceInFile(imported.file),
                loose + " in the file, but does in the rig; send its poses in that bone's space"));
  return Reparent(bone.name(), shin_name, choice, imported);
}

std::string AxisText(const v1::Vec3& axis) {
  const Eigen::Vector3d v = VectorOf(axis);
  Eigen::Index i = 0;
  if (v.cwiseAbs().maxCoeff(&i) == v.lpNorm<1>()) return {v[i] < 0 ? '-' : '+', "XYZ"[i]};
  return absl::StrFormat("%.3f,%.3f,%.3f", v.x(), v.y(), v.z());
}

void NoteChoices(ImportedRig& imported) {
  const v1::Rig& rig = imported.rig;
  for (const std::string& role : RoleNames()) {
    if (const auto entry = rig.roles().find(role); entry != rig.roles().end()) {
      imported.notes.push_back(absl::StrFormat("  %-24s %s", role, Quoted(entry->second)));
    }
  }
  if (rig.has_forward() && rig.has_up()) {
    imported.notes.push_back(
        absl::StrCat("forward ", AxisText(rig.forward()), ", up ", AxisText(rig.up())));
  }
}

}  // namespace

bool IsRoleName(std::string_view name) {
  return std::ranges::find(RoleNames(), name) != RoleNames().end();
}

absl::Status AssignRoles(const ImportOptions& options, ClipChoice& choice, ImportedRig& imported) {
  const bool has_body =
      imported.source == RigSource::kModel || imported.source == RigSource::kMotionCapture;
  const bool guesses = options.find_roles && has_body && imported.rig.roles().empty();
  if (!options.find_roles) imported.rig.clear_roles();
  if (guesses) GuessRoles(options, imported);
  if (absl::Status status = OverrideRoles(options, imported); !status.ok()) return status;
  if (absl::Status status = OverrideAxes(options, imported); !status.ok()) return status;
  if (!has_body) return absl::OkStatus();
  const RestSkeleton skeleton(imported.rig);
  if (guesses) GuessFingers(options, skeleton, imported.rig);
  for (const char* side : {"left", "right"}) {
    if (absl::Status status = AttachLooseFoot(skeleton, side, choice, imported); !status.ok())
      return status;
  }
  NoteChoices(imported);
  FindTwistBones(imported);
  return absl::OkStatus();
}

}  // namespace sinew

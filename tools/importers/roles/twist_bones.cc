#include "tools/importers/roles/twist_bones.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "sinew/engine/limits.h"
#include "solvers/base/text.h"
#include "tools/importers/rest_skeleton.h"
#include "tools/importers/roles/bone_names.h"

namespace sinew {
namespace {

std::optional<size_t> HolderOfRole(const v1::Rig& rig, const std::string& role) {
  const auto entry = rig.roles().find(role);
  if (entry == rig.roles().end()) return std::nullopt;
  const auto bone = std::ranges::find(rig.bones(), entry->second, &v1::Bone::name);
  if (bone == rig.bones().end()) return std::nullopt;
  return bone - rig.bones().begin();
}

bool IsNamedForTwist(const std::string& name, bool carries_hand) {
  const BoneName read = ReadBoneName(name);
  if (read.end) return false;
  const std::string lower = absl::AsciiStrToLower(name);
  return absl::StrContains(lower, "twist") || absl::StrContains(lower, "roll") ||
         absl::StrContains(lower, "捩") || (carries_hand && read.part == BodyPart::kLowerArm);
}

// A bone at the elbow would take no share of the roll.
bool LiesAlongForearm(const Eigen::Vector3d& from_elbow, const Eigen::Vector3d& forearm) {
  const double along = from_elbow.dot(forearm) / forearm.squaredNorm();
  return along > 0.05 && along < 1.05 &&
         (from_elbow - along * forearm).norm() < 0.15 * forearm.norm();
}

}  // namespace

void FindTwistBones(ImportedRig& imported) {
  v1::Rig& rig = imported.rig;
  const RestSkeleton rest(rig);
  for (const std::string side : {"left", "right"}) {
    const std::optional<size_t> elbow = HolderOfRole(rig, side + "LowerArm");
    const std::optional<size_t> hand = HolderOfRole(rig, side + "Hand");
    if (!elbow || !hand || !rest.Carries(*elbow, *hand)) continue;
    uint64_t found = 0;
    for (size_t bone = 0; bone < rest.size() && found < Limits().twist_bones; ++bone) {
      const std::string& name = rig.bones(static_cast<int>(bone)).name();
      if (!LiesAlongForearm(rest.Between(*elbow, bone), rest.Between(*elbow, *hand)) ||
          !rest.Carries(*elbow, bone) || rest.Carries(*hand, bone) ||
          !IsNamedForTwist(name, rest.Carries(bone, *hand))) {
        continue;
      }
      ++found;
      rig.add_twist_bones()->set_bone(name);
      imported.notes.push_back(absl::StrCat(Quoted(name), " shares the ", side, " wrist's roll"));
    }
  }
}

}  // namespace sinew

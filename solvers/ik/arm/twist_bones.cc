#include "solvers/ik/arm/twist_bones.h"

#include <set>
#include <string>

#include "absl/strings/str_cat.h"

namespace sinew {
namespace {

struct Forearm {
  size_t side;  // 0 is the left.
  BoneIndex hand;
};

// The forearm that `bone` is on. Nothing after an error.
std::optional<Forearm> ForearmOf(BoneIndex bone, const Path& path, const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  for (const size_t side : {0, 1}) {
    const LimbRoles& arm = *FindLimbRoles(side == 0 ? "leftArm" : "rightArm");
    const std::optional<BoneIndex> elbow = compiler.roles.Find(arm.mid);
    const std::optional<BoneIndex> hand = compiler.roles.Find(arm.tip);
    if (!elbow || !hand || !skeleton.IsBelow(bone, *elbow)) continue;
    if (bone != *hand && !skeleton.IsBelow(bone, *hand)) return Forearm{side, *hand};
    compiler.problems().Error(
        code::kConflict, path,
        absl::StrCat(compiler.QuotedName(bone),
                     " turns with the hand already; name a bone between the elbow and the wrist"));
    return std::nullopt;
  }
  compiler.problems().Error(
      code::kNotBelow, path,
      absl::StrCat(compiler.QuotedName(bone),
                   " is on no forearm; name a bone below the leftLowerArm or the rightLowerArm, "
                   "and give that arm's hand its role"));
  return std::nullopt;
}

}  // namespace

void ReadRigTwistBones(const v1::Rig& rig, const Path& path, Compiler& compiler) {
  Problems& problems = compiler.problems();
  if (!problems.WithinLimit(rig.twist_bones_size(), compiler.limits().bones, "bones",
                            path.Field("twist_bones"))) {
    return;
  }
  std::set<BoneIndex> listed;
  for (int i = 0; i < rig.twist_bones_size(); ++i) {
    const v1::Limb::TwistBone& message = rig.twist_bones(i);
    const Path at = path.Item("twist_bones", i);
    const uint64_t errors = problems.error_count();
    ReadFloat(message.share(), kUnitRange, at.Field("share"), problems);
    const std::optional<BoneIndex> bone = compiler.Bone(message.bone(), at.Field("bone"));
    if (!bone) continue;
    if (!listed.insert(*bone).second) {
      problems.Error(code::kDuplicate, at.Field("bone"), "it is listed already; remove one");
      continue;
    }
    const std::optional<Forearm> forearm = ForearmOf(*bone, at.Field("bone"), compiler);
    if (!forearm || problems.error_count() > errors) continue;

    const bool carries_a_hinge = compiler.skeleton().IsBelow(forearm->hand, *bone) &&
                                 compiler.joints[Number(forearm->hand)].hinged;
    if (!compiler.joints[Number(*bone)].free() || carries_a_hinge) {
      problems.Warning(code::kNoEffect, at,
                       "a share of the roll would break this bone's joint or the hand's hinge, so "
                       "it takes none; remove that joint, or this entry");
      continue;
    }
    std::vector<v1::Limb::TwistBone>& kept = compiler.twist_bones[forearm->side];
    if (!problems.WithinLimit(kept.size() + 1, compiler.limits().twist_bones, "twist_bones", at)) {
      return;
    }
    kept.push_back(message);
  }
}

}  // namespace sinew

#include "solvers/scene/update_rules.h"

#include <vector>

#include "absl/strings/str_cat.h"

namespace sinew {
namespace {

template <typename Value>
void RestorePosePart(Column<Value> first, const Schema& schema, Lane lane) {
  for (size_t bone = 0; bone < schema.skeleton.bone_count(); ++bone) {
    lane.Set(first[bone], first[bone].In(schema.layout.initial().data()).Get(0));
  }
}

}  // namespace

bool BoneList::Check(const Path& pose, Problems& problems) const {
  if (listed_.empty()) return true;
  thread_local std::vector<bool> seen;
  seen.assign(all_, false);
  for (size_t i = 0; i < listed_.size(); ++i) {
    const uint32_t bone = listed_[i];
    const Path at = pose.Item("bones", static_cast<int64_t>(i));
    if (bone >= all_) {
      problems.Error(code::kUnknownBone, at,
                     absl::StrCat("no bone ", bone, "; the rig's run from 0 to ", all_ - 1));
      return false;
    }
    if (seen[bone]) {
      problems.Error(code::kDuplicate, at,
                     absl::StrCat("bone ", bone, " is listed twice; remove one"));
      return false;
    }
    seen[bone] = true;
  }
  return true;
}

void BeginPose(const Place& place, PoseChange change) {
  const Schema& schema = place.group->rig().schema;
  const Lane lane = place.lane();
  const uint32_t left_over = lane.Get(schema.posed) & ~change.all;
  if ((left_over & kRotations) != 0) RestorePosePart(schema.input.rotations, schema, lane);
  if ((left_over & kTranslations) != 0) RestorePosePart(schema.input.translations, schema, lane);
  if ((left_over & kScales) != 0) RestorePosePart(schema.input.scales, schema, lane);
  lane.Set(schema.posed, change.some);
  place.block().stale |= left_over | change.some;
}

void SetEntity(const std::string& name, const Transformd& world, const Limits& limits,
               const Path& path, Problems& problems, Anchors& anchors) {
  if (!CheckName(name, limits, path, problems)) return;
  const AnchorKey key = {NameHash(name)};
  const uint64_t count = anchors.entity_count() + (anchors.Find(key) == nullptr ? 1 : 0);
  if (problems.WithinLimit(count, limits.entities, "entities", path)) anchors.SetEntity(key, world);
}

}  // namespace sinew

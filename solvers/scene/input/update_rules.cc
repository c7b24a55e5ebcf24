#include "solvers/scene/input/update_rules.h"

#include <vector>

#include "absl/strings/str_cat.h"

namespace sinew {
namespace {

template <typename Value>
void RestorePosePart(Column<Value> first, const Schema& schema, Lane lane) {
  if (!schema.layout.Has(first.line, lane.memory)) return;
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

void BeginPose(const Schema& schema, PoseChange change, LaneMask lanes, Block& block) {
  uint32_t changed = change.some;
  for (const size_t index : lanes) {
    const Lane lane = {block.memory.data(), index};
    const uint32_t left_over = lane.Get(schema.posed) & kWholePose & ~change.all;
    lane.Set(schema.posed, change.some);
    if (left_over == 0) continue;
    changed |= left_over;
    if ((left_over & kRotations) != 0) RestorePosePart(schema.input.rotations, schema, lane);
    if ((left_over & kTranslations) != 0) RestorePosePart(schema.input.translations, schema, lane);
    if ((left_over & kScales) != 0) RestorePosePart(schema.input.scales, schema, lane);
  }
  block.stale |= changed & kWholePose;
}

void ReportWeightWithoutLayer(const Path& path, Problems& problems) {
  problems.Error(code::kConflict, path, "the state machine has no weight; name a `layer`");
}

uint32_t ReadSlotFlags(const TargetFrame& frame, const Path& path, Problems& problems) {
  const bool anchored = frame.on_entity || frame.on_session;
  if (frame.on_entity && frame.on_session) {
    problems.Error(code::kConflict, path, "it follows an entity and a session; keep one");
  }
  if (!frame.socket.empty() && !frame.on_session) {
    problems.Error(code::kMissing, path.Field("socket"),
                   "it does not say whose socket this is; give the session too");
  }
  if (anchored && frame.space == v1::Target::CHARACTER) {
    problems.Error(code::kConflict, path.Field("space"),
                   "a target on an entity or a session is in that one's frame; remove `space`");
  }
  return kSlotFilled | ReadSpace(frame.space, path.Field("space"), problems) |
         (frame.has_rotation ? kSlotHasRotation : 0) | (anchored ? kSlotAnchored : 0);
}

uint32_t ReadSpace(v1::Target::Space space, const Path& path, Problems& problems) {
  if (space == v1::Target::WORLD) return kSlotInWorld;
  if (space != v1::Target::CHARACTER)
    CheckEnum(space, v1::Target::Space_descriptor(), path, problems);
  return 0;
}

uint64_t ReadAnchorName(const std::string& name, const Limits& limits, const Path& path,
                        Problems& problems) {
  return !name.empty() && CheckName(name, limits, path, problems) ? NameHash(name) : 0;
}

NameBits ReadChoice(const std::string& name, const NameTable& names, const Path& path,
                    Problems& problems) {
  return name.empty() ? NameBits() : NameBits::Only(names.Resolve(name, path, problems));
}

std::optional<size_t> ResolveSocket(const std::string& name, const Schema& schema, const Path& path,
                                    Problems& problems) {
  const std::optional<uint32_t> number = schema.socket_names.Resolve(name, path, problems);
  return number ? std::optional(schema.skeleton.bone_count() + *number) : std::nullopt;
}

void SetEntity(const std::string& name, const Transformd& world, const Limits& limits,
               const Path& path, Problems& problems, Anchors& anchors) {
  if (!CheckName(name, limits, path, problems)) return;
  const AnchorKey key = {NameHash(name)};
  const uint64_t count = anchors.entity_count() + (anchors.Find(key) == nullptr ? 1 : 0);
  if (problems.WithinLimit(count, limits.entities, "entities", path)) {
    anchors.SetEntity(key, name, world);
  }
}

}  // namespace sinew

#include "solvers/scene/followed_points.h"

#include <algorithm>

#include "solvers/animation/animator.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

// Whether the leader's last pose has `point` in its place. If not, its next one will.
bool WasSampled(const Schema& schema, BoneIndex point, Lane leader) {
  if (!schema.animator->has_clips() || leader.Get(schema.followed) == kFollowedAndSampled)
    return true;
  for (std::optional bone = point; bone; bone = schema.skeleton.parent(*bone)) {
    const bool is_socket = Number(*bone) >= schema.skeleton.bone_count();
    if (is_socket || std::ranges::binary_search(schema.read_bones, *bone)) continue;
    leader.Set(schema.followed, kFollowedNext);
    return false;
  }
  return true;
}

std::optional<Transformd> LastWorldTransform(const Session& leader, uint64_t name) {
  const Schema& schema = leader.group->rig().schema;
  const Lane lane = leader.lane();
  const auto point = schema.points_by_hash.find(name);
  const bool has_point =
      point != schema.points_by_hash.end() && WasSampled(schema, point->second, lane);
  if (lane.Get(schema.solved) == 0) return std::nullopt;
  const Transformd root = schema.world_root.In(lane.memory).Get(lane.index);
  if (name == 0) return root;
  if (!has_point) return std::nullopt;
  return Compose(
      root, InCharacter(schema.skeleton, schema.output.In(lane.memory), point->second, lane.index));
}

// Returns whether any session of `batch` follows another with this slot.
bool MeasureForSlot(const SlotColumns& slot, const Batch& batch, const Population& population,
                    Anchors& anchors) {
  bool follows = false;
  for (const size_t lane : SplitFlags(slot.flags.In(batch.memory.data())).anchored) {
    const AnchorKey key = slot.AnchorOf(batch.memory.data(), lane);
    if (key.session == 0) continue;
    follows = true;
    const Session* leader = anchors.Find(key) == nullptr ? population.Find(key.session) : nullptr;
    if (leader == nullptr) continue;
    if (const auto world = LastWorldTransform(*leader, key.name)) {
      anchors.SetSessionPoint(key, *world);
    }
  }
  return follows;
}

}  // namespace

void MeasureFollowedPoints(Population& population, Anchors& anchors) {
  if (!population.may_have_followers) return;
  anchors.ForgetSessionPoints();
  bool found = false;
  for (const auto& [name, group] : population.groups()) {
    const Schema& schema = group->rig().schema;
    group->ForEachBatch([&](const Batch& batch) {
      found |= MeasureForSlot(schema.aimer.target, batch, population, anchors);
      for (const SlotColumns& slot : schema.slots) {
        found |= MeasureForSlot(slot, batch, population, anchors);
      }
    });
  }
  population.may_have_followers = found;
}

}  // namespace sinew

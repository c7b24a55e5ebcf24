#include "solvers/scene/memory/census.h"

#include <algorithm>

#include "sinew/v1/saved_scene.pb.h"

namespace sinew {
namespace {

// Each has its entries in lists and tables, with the room that those keep spare.
constexpr uint64_t kEmptySceneBytes = 8192;
constexpr uint64_t kSessionBytes = 160;
constexpr uint64_t kLaneBytes = 96;  // A Batch, less its columns.
constexpr uint64_t kFollowedPointBytes = 64;
constexpr uint64_t kRecorderBytes = 128;  // For a session with hitboxes.
constexpr uint64_t kHistorySlotBytes = 256;
constexpr uint64_t kEntityBytes = 256;
constexpr uint64_t kVectorBytes = 64;
constexpr uint64_t kRowBytes = 64;
constexpr uint64_t kRayResultBytes = 320;
constexpr uint64_t kViolationBytes = 192;

}  // namespace

void Peaks::Include(const v1::Tick& tick, const Limits& limits) {
  uint64_t id_bytes = 0;
  for (const v1::Block& block : tick.blocks()) id_bytes += block.ids().size();
  rows = std::max(rows, id_bytes / sizeof(uint64_t));
  const auto count = static_cast<uint64_t>(tick.rays_size());
  if (count > limits.rays) return;
  uint64_t shown = 0;
  for (const v1::Ray& ray : tick.rays()) {
    shown += static_cast<uint64_t>(ray.show_sessions_size()) + (ray.show_hit() ? 1 : 0);
  }
  rays = std::max(rays, count);
  shown_sessions = std::max(shown_sessions, shown);
}

Census Census::WithoutCrowds(const MemorySources& scene) {
  const History& history = scene.history;
  // One that is cut short by its bytes hovers just under them.
  const bool at_limit = history.overflowed() && history.past_ticks() > 0;
  Census census = {
      .bytes = scene.anchors.name_bytes() + scene.ground.bytes(),
      .sessions_made = scene.population.sessions_made(),
      .result_bytes = scene.population.result_bytes(),
      .history_bytes = at_limit ? scene.limits.history_bytes : history.bytes(),
      .record_bytes = scene.ground.platform_count() * History::kPlatformBytes,
      .vectors = scene.anchors.vector_count(),
      .peaks = scene.peaks,
  };
  census.peaks.entities = std::max<uint64_t>(scene.peaks.entities, scene.anchors.entity_count());
  return census;
}

Census Census::Of(const MemorySources& scene) {
  Census census = WithoutCrowds(scene);
  for (const auto& [name, group] : scene.population.groups()) {
    census.AddCrowd(group->rig_size(), group->size(), scene.population.periods().cohorts());
    census.bytes += group->plan_bytes();
  }
  return census;
}

void Census::AddCrowd(const RigSize& rig, uint64_t sessions, uint64_t cohorts) {
  const uint64_t lanes = MostLanes(sessions, cohorts);
  column_bytes += lanes * rig.session_bytes;
  bytes += rig.compiled_bytes() + lanes * kLaneBytes +
           sessions * ((rig.slots + 1) * kFollowedPointBytes + rig.guarded_parts * sizeof(Finding));
  violations += sessions * rig.guarded_parts;
  if (sessions == 0 || rig.hitbox_numbers == 0) return;
  bytes += sessions * kRecorderBytes;
  record_bytes +=
      rig.hitbox_bytes + sessions * (History::kBodyBytes + rig.hitbox_numbers * sizeof(float));
  hitbox_list_bytes = std::max(hitbox_list_bytes, rig.hitbox_bytes);
}

uint64_t Census::Total(const Limits& limits) const {
  const uint64_t most_shown =
      limits.shown_hitboxes * (HitboxList::kEntryBytes + 2 * limits.name_bytes);
  const uint64_t frame = std::min(result_bytes, limits.frame_bytes) +
                         std::min(violations, limits.violations) * kViolationBytes +
                         peaks.rays * kRayResultBytes +
                         std::min(peaks.shown_sessions * hitbox_list_bytes, most_shown);
  // Any ray has the last tick recorded, even in a scene that keeps no past.
  const uint64_t history = std::min(std::max(history_bytes, record_bytes), limits.history_bytes);
  return bytes + sessions_made * kSessionBytes + std::min(column_bytes, limits.scene_bytes) +
         frame + history + peaks.rows * kRowBytes +
         std::min(peaks.entities, limits.entities) * kEntityBytes +
         std::min(vectors, limits.vectors) * kVectorBytes;
}

uint64_t BytesOfSettings(const v1::Scene& description, const Limits& limits) {
  const uint64_t slots = std::min<uint64_t>(description.history().ticks(), limits.history_ticks);
  return kEmptySceneBytes + 2 * description.output().SpaceUsedLong() +
         2 * description.level_of_detail().SpaceUsedLong() + description.up().SpaceUsedLong() +
         description.history().SpaceUsedLong() + slots * kHistorySlotBytes +
         v1::Scene::GetReflection()->GetUnknownFields(description).SpaceUsedExcludingSelfLong();
}

uint64_t BytesOfLeftovers(const v1::SavedScene& saved) {
  return saved.last_frame().SpaceUsedLong() +
         static_cast<uint64_t>(saved.followed_points_size()) * 2 * kFollowedPointBytes;
}

}  // namespace sinew

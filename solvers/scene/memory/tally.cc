#include "solvers/scene/memory/tally.h"

#include <algorithm>

#include "sinew/v1/saved_scene.pb.h"
#include "solvers/scene/periods.h"

namespace sinew {
namespace {

// A hash table keeps up to half of its slots empty.
constexpr uint64_t kAnchorBytes = 2 * (sizeof(AnchorKey) + sizeof(Transformd));
// The Session, its entry in the index by id, and its places in the lists of the roster, a block's
// rows, the frame and the history's recorder.
constexpr uint64_t kSessionBytes = sizeof(Session) + 32 * sizeof(Session*);

}  // namespace

void Tally::AddGroup(const Group& group, uint64_t sessions, uint64_t cohorts) {
  const Rig& rig = group.rig();
  const Schema& schema = rig.schema;
  sum_ += rig.footprint;
  sum_.held += group.table_bytes();

  const uint64_t lanes = MostLanes(sessions, cohorts);
  const uint64_t followed = (schema.slots.size() + 1) * kAnchorBytes / 2;
  columns_ += {lanes * schema.layout.session_bytes(), sessions * group.codec().most_bytes()};
  sum_ += {lanes * sizeof(Batch) / kLanes + sessions * (kSessionBytes + followed),
           sessions * (sizeof(v1::SavedScene::Session) + group.name().size() + followed +
                       group.own_output_bytes())};
  if (!schema.events.empty()) sum_.held += lanes * kMostEvents * sizeof(EmittedEvent);
  if (rig.message.has_guard()) {
    const uint64_t findings = sessions * (schema.skeleton.bone_count() + schema.slots.size());
    sum_.held += findings * sizeof(Finding);
    violations_ += findings;
  }
  if (sessions == 0 || rig.hitboxes == nullptr) return;
  const HitboxList& list = *rig.hitboxes->list;
  record_bytes_ +=
      list.bytes() + sessions * History::BytesOf({.bodies = 1, .numbers = list.number_count()});
  hitbox_bytes_ = std::max(hitbox_bytes_, list.bytes());
}

void Tally::AddEndedSessions(uint64_t count) { sum_.held += count * kSessionBytes; }

void Tally::AddEntities(uint64_t count, uint64_t name_bytes) {
  const uint64_t bytes = count * (kAnchorBytes + 2 * sizeof(std::string)) + name_bytes;
  sum_ += {bytes, bytes};
}

Footprint Tally::Total(const History& history) const {
  const uint64_t frame = std::min(result_bytes_, limits_->frame_bytes) +
                         std::min(violations_, limits_->violations) * 2 * sizeof(v1::Violation);
  // Any ray has the last tick recorded, even in a scene that keeps no past.
  const uint64_t past =
      std::min((history.past_ticks() + 1) * std::max(record_bytes_, history.largest_record_bytes()),
               limits_->history_bytes);
  Footprint total = sum_;
  total += {std::min(columns_.held, limits_->scene_bytes) + frame + past,
            columns_.saved + frame + (history.past_ticks() > 0 ? past : 0), frame};
  return total;
}

}  // namespace sinew

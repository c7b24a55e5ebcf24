#include "solvers/history/history_recorder.h"

#include <algorithm>
#include <cassert>

namespace sinew {
namespace {

BodyArrival ArrivalOf(const HitboxSet& hitboxes, const Schema& schema, Lane session) {
  if (session.Get(schema.solved) == 0) return BodyArrival::kUnplaced;
  const bool unbroken =
      session.Get(hitboxes.same_place) != 0 && session.Get(hitboxes.same_rig) != 0;
  return unbroken ? BodyArrival::kMoved : BodyArrival::kJumped;
}

}  // namespace

void HistoryRecorder::Clear() {
  sources_.clear();
  sessions_.clear();
  shape_.lists.clear();
}

void HistoryRecorder::AddBatch(const HitboxSet& hitboxes, const Schema& schema,
                               std::span<const uint64_t> ids) {
  for (uint32_t lane = 0; lane < ids.size(); ++lane) {
    sessions_.push_back({ids[lane], static_cast<uint32_t>(sources_.size()), lane});
  }
  sources_.push_back(
      {&hitboxes, &schema, static_cast<uint32_t>(shape_.lists.size() - 1), ids.size()});
}

void HistoryRecorder::Arrange() {
  std::ranges::sort(sessions_, {}, &SessionEntry::id);
  assert(std::ranges::adjacent_find(sessions_, {}, &SessionEntry::id) == sessions_.end() &&
         "a session is in one lane of one batch");
  shape_.bodies = sessions_.size();
  shape_.numbers = 0;
  for (uint32_t body = 0; body < sessions_.size(); ++body) {
    SessionEntry& session = sessions_[body];
    SourceBatch& source = sources_[session.source];
    source.bodies[session.lane] = body;
    session.first_number = shape_.numbers;
    shape_.numbers += source.hitboxes->list->number_count();
  }
}

size_t HistoryRecorder::Begin(uint64_t number, const Ground& ground, History& history) {
  platforms_.clear();
  ground.ForEachPlatform(
      [&](uint64_t name, const Transformd& frame) { platforms_.push_back({name, frame}); });
  std::ranges::sort(platforms_, {}, &TickRecord::Platform::name);
  const auto repeats = std::ranges::unique(platforms_, {}, &TickRecord::Platform::name);
  platforms_.erase(repeats.begin(), repeats.end());
  shape_.platforms = platforms_.size();

  // Without a past, a tick is recorded only if someone asks, and that must change no column.
  follows_motion_ = history.past_ticks() > 0;
  record_ = history.Add(number, shape_);
  if (record_ == nullptr) return 0;
  std::ranges::copy(platforms_, record_->platforms.begin());
  return sources_.size();
}

void HistoryRecorder::RecordBatch(size_t index, CacheLine* memory, bool updated) const {
  const auto& [hitboxes, schema, list, count, bodies] = sources_[index];
  const RootView root = schema->world_root.In(memory);
  const PlacedHitboxes placed(*hitboxes, schema->output.In(memory), root);
  const PlacedRows& rows = placed.rows();
  std::array<float*, kLanes> destinations{};
  for (size_t lane = 0; lane < count; ++lane) {
    const SessionEntry& session = sessions_[bodies[lane]];
    TickRecord::Body& body = record_->bodies[bodies[lane]];
    float* numbers = &record_->numbers[session.first_number];
    const BodyArrival arrival = ArrivalOf(*hitboxes, *schema, {memory, lane});
    if (arrival == BodyArrival::kUnplaced || !rows.valid.Has(lane)) {
      body = {.id = session.id, .first_number = session.first_number, .list = list};
      std::fill_n(numbers, hitboxes->list->number_count(), 0.0F);
      continue;
    }
    body = {session.id,
            root.position.Get(lane),
            rows.low.Get(lane),
            rows.high.Get(lane),
            session.first_number,
            list,
            arrival};
    destinations[lane] = numbers;
  }
  placed.CopyNumbers(destinations);

  // A jump shows only on the update that follows it, so until then it is remembered.
  if (!updated || !follows_motion_) return;
  hitboxes->same_place.In(memory).Fill(1);
  hitboxes->same_rig.In(memory).Fill(1);
}

}  // namespace sinew

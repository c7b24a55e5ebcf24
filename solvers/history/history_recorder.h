// Writes batches of solved sessions into a history.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "solvers/ground/ground.h"
#include "solvers/history/history.h"
#include "solvers/hitboxes/hitbox_set.h"

namespace sinew {

class HistoryRecorder {
 public:
  // Whenever sessions have changed lanes: Clear; for each rig that has hitboxes and sessions,
  // AddRig and then AddBatch for each of its batches; and last Arrange.
  void Clear();
  void AddRig(const HitboxSet& hitboxes) { shape_.lists.push_back(hitboxes.list); }
  void AddBatch(const HitboxSet& hitboxes, const Schema& schema, std::span<const uint64_t> ids);
  void Arrange();

  // Starts a tick's record, and returns how many batches it awaits.
  size_t Begin(uint64_t number, const Ground& ground, History& history);
  // Batches are numbered as they were added. Threads may do different ones at once. `updated` is
  // whether it was solved on this tick. Its `memory` is not kept, since that moves when it is
  // widened.
  void RecordBatch(size_t index, CacheLine* memory, bool updated) const;

 private:
  struct SourceBatch {
    const HitboxSet* hitboxes;
    const Schema* schema;
    uint32_t list;
    size_t count;
    std::array<uint32_t, kLanes>
        bodies;  // Each lane's index into `sessions_`, and so the record's.
  };

  struct SessionEntry {
    uint64_t id;
    uint32_t source;
    uint32_t lane;
    size_t first_number;
  };

  std::vector<SourceBatch> sources_;
  std::vector<SessionEntry> sessions_;  // By rising id.
  std::vector<TickRecord::Platform> platforms_;
  RecordShape shape_;
  TickRecord* record_ = nullptr;
  bool follows_motion_ = false;
};

}  // namespace sinew

// memory/ tells a scene's host what the scene takes. Nothing here knows of any solver: a rig is
// measured as it compiles, and a session is as large as its rig's columns. A Tally adds those up,
// and tick_growth.h adds what a tick asks for, before the tick is applied.
//
// A tally has the room that a scene can come to need with no tick that asks for it: rare columns,
// empty lanes, a full history and every session's result at once. So a tick like the ones before is
// never refused for memory.
#pragma once

#include <cstdint>

#include "sinew/engine/scene_host.h"
#include "solvers/history/history.h"
#include "solvers/scene/group.h"

namespace sinew {

class Tally {
 public:
  explicit Tally(const Limits& limits) : limits_(&limits) {}

  void Add(const Footprint& bytes) { sum_ += bytes; }
  // A compiled rig and its plans, with so many sessions in so many cohorts.
  void AddGroup(const Group& group, uint64_t sessions, uint64_t cohorts);
  // The lists of sessions keep their room.
  void AddEndedSessions(uint64_t count);
  void AddResults(uint64_t bytes) { result_bytes_ += bytes; }
  void AddPlatforms(uint64_t count) { record_bytes_ += count * History::kPlatformBytes; }
  void AddEntities(uint64_t count, uint64_t name_bytes);

  Footprint Total(const History& history) const;
  // Of the largest list of hitboxes among its groups.
  uint64_t hitbox_bytes() const { return hitbox_bytes_; }

 private:
  const Limits* limits_;
  Footprint sum_;
  Footprint columns_;
  uint64_t result_bytes_ = 0;
  uint64_t violations_ = 0;
  uint64_t record_bytes_ = 0;  // Of one tick, in the history.
  uint64_t hitbox_bytes_ = 0;
};

}  // namespace sinew

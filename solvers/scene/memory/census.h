// An estimate of a scene's memory, worked out from counts of what it holds. It never asks the
// allocator, so a host can judge a tick before the scene applies it (forecast.h). It includes the
// room that a scene can come to need without a tick that asks for it: rare columns, empty lanes,
// and every session's result at once.
#pragma once

#include <cstdint>

#include "sinew/v1/tick.pb.h"
#include "solvers/ground/ground.h"
#include "solvers/history/history.h"
#include "solvers/scene/population.h"

namespace sinew {
namespace v1 {
class SavedScene;
}  // namespace v1

// The greatest of the counts whose memory is kept from tick to tick.
struct Peaks {
  void Include(const v1::Tick& tick, const Limits& limits);

  uint64_t rows = 0;  // Of a tick's blocks.
  uint64_t rays = 0;
  uint64_t shown_sessions = 0;  // Whose hitboxes rays return.
  uint64_t entities = 0;
};

// The parts of a scene that take memory.
struct MemorySources {
  const Population& population;
  const Anchors& anchors;
  const Ground& ground;
  const History& history;
  const Peaks& peaks;
  const Limits& limits;
};

struct Census {
  // Of all but the rigs and their sessions.
  static Census WithoutCrowds(const MemorySources& scene);
  static Census Of(const MemorySources& scene);

  // Adds a rig and its sessions.
  void AddCrowd(const RigSize& rig, uint64_t sessions, uint64_t cohorts);
  uint64_t Total(const Limits& limits) const;

  uint64_t bytes = 0;  // Of all that is not below.
  uint64_t sessions_made = 0;
  uint64_t column_bytes = 0;
  uint64_t result_bytes = 0;
  uint64_t violations = 0;
  uint64_t history_bytes = 0;
  uint64_t record_bytes = 0;       // Of the next tick, in the history.
  uint64_t hitbox_list_bytes = 0;  // Of the largest set of hitboxes.
  uint64_t vectors = 0;
  Peaks peaks;
};

// What a scene takes for its description, besides the rigs and the ground.
uint64_t BytesOfSettings(const v1::Scene& description, const Limits& limits);
// What it keeps of a snapshot that no tick would have given it.
uint64_t BytesOfLeftovers(const v1::SavedScene& saved);

}  // namespace sinew

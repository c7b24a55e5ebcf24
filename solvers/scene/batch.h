// Up to 16 sessions of one rig, which update on the same ticks.
#pragma once

#include <array>
#include <compare>
#include <memory>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "solvers/base/scramble.h"
#include "solvers/scene/output/output_plan.h"

namespace sinew {

struct Batch;
struct CheckedBlock;
class Group;
struct ResultColumns;

// The ticks on which a session updates.
struct Cadence {
  static Cadence Of(uint64_t id, uint32_t period) {
    return {period, static_cast<uint32_t>(Scrambled(id) % period)};
  }

  bool Includes(uint64_t tick) const { return period == 1 || tick % period == phase; }
  auto operator<=>(const Cadence&) const = default;

  uint32_t period = 1;
  uint32_t phase = 0;
};

// What a session has besides its columns. It stays at one address, though its lane changes.
struct Session {
  Lane lane() const;

  uint64_t id = 0;  // 0 once it has ended.
  Group* group = nullptr;
  Batch* batch = nullptr;
  uint32_t index = 0;         // Of its lane.
  bool stands = false;        // As Schema::standing.wanted says.
  bool has_velocity = false;  // As Schema::reckoning.flags says.
  std::shared_ptr<const OutputPlan> output;
};

// What a session's result is, and where in the frame it goes. Either of the last two may be null.
struct ResultPlace {
  const OutputPlan* plan = nullptr;
  v1::SessionResult* readable = nullptr;
  const ResultColumns* columns = nullptr;
  uint32_t row = 0;
  bool unchanged = false;  // It is to be taken out of the frame again: see Output.changed_only.
};

// The rows of a Block message that are for one batch's sessions.
struct LaneRows {
  void Add(size_t lane, uint32_t row) {
    lanes |= LaneMask::Only(lane);
    rows[lane] = row;
    in_order = lanes == LaneMask::All();
    for (size_t i = 1; in_order && i < kLanes; ++i) in_order = rows[i] == rows[0] + i;
  }

  LaneMask lanes;
  std::array<uint32_t, kLanes> rows;
  bool in_order = false;  // Every lane has one, and they follow each other.
};

struct PendingWrite : LaneRows {
  const CheckedBlock* block;
};

struct Batch {
  explicit Batch(const Layout& layout) : memory(layout.NewNarrowBatch()) {}

  LaneMask live() const { return LaneMask::First(count); }

  std::vector<CacheLine> memory;
  size_t count = 0;  // Sessions fill the first lanes.
  Cadence cadence;
  bool due = false;  // It updates on this tick.
  // Some session's period may no longer be that of `cadence`.
  bool cadence_stale = false;
  // The world roots have not caught up with the given ones, or some root moves by itself.
  bool roots_stale = true;
  // Stages write to empty lanes too, so once it has run they are no longer as new.
  bool has_run = false;
  // The parts of the input pose that the output columns, and `scaled`, have not caught up with.
  uint32_t stale = kWholePose;
  // Checked, and waiting to be written until the batch is in cache.
  absl::InlinedVector<PendingWrite, 1> pending_writes;
  size_t tally = 0;  // For whoever is sorting rows by batch.
  std::array<Session*, kLanes> sessions{};
  std::array<ResultPlace, kLanes> results;
  bool results_are_new = true;  // Those places do not hold its last update's results.
  std::vector<uint8_t> scaled;  // See PoseView.
  // Kept only while some result is MOVING. After a change, blocks may need other bones.
  std::vector<OffRest> off_rest;
  bool off_rest_changed = false;

  // Of its last update.
  BonePath turned;
  BonePath shifted;
  BonePath rescaled;
  LaneMask invalid;
  std::vector<Finding> findings;
  std::vector<EmittedEvent> events;  // By lane, and then oldest first.
  uint32_t sets_skipped = 0;
  uint64_t checksum = 0;  // Its part of Frame.checksum.
};

inline Lane Session::lane() const { return {batch->memory.data(), index}; }

}  // namespace sinew

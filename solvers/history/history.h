// The last ticks' hitboxes. Its memory goes round, so a steady scene allocates nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "sinew/engine/limits.h"
#include "solvers/history/history_sample.h"

namespace sinew {
namespace v1 {
class SavedHistory;
}  // namespace v1

// A copy shares nothing that can change.
class History {
 public:
  // It keeps `past_ticks` besides the newest, or as many as fit in `most_bytes`.
  History(uint64_t past_ticks, uint64_t most_bytes)
      : past_ticks_(past_ticks), most_bytes_(most_bytes) {}

  // What a record counts for, with its index. It is the same on every machine.
  static constexpr uint64_t kBodyBytes = 320;
  static constexpr uint64_t kPlatformBytes = 88;
  static uint64_t BytesOf(const RecordShape& shape);

  // Makes way for a newer tick, and returns a record of that shape, whose bodies, numbers and
  // platforms the caller must overwrite. If it alone is too large, nothing is kept, and it is null.
  TickRecord* Add(uint64_t number, const RecordShape& shape);

  uint64_t past_ticks() const { return past_ticks_; }
  // It holds the ticks from the first to the last, unless the first is 0.
  uint64_t first_number() const { return slots_.empty() ? 0 : last_number_ + 1 - slots_.size(); }
  uint64_t last_number() const { return last_number_; }
  uint64_t most_bytes() const { return most_bytes_; }
  uint64_t bytes() const { return bytes_; }
  // The least that the next Add drops.
  uint64_t bytes_due_to_go() const {
    return slots_.size() > past_ticks_ ? slots_.front().bytes : 0;
  }
  // The last Add dropped a tick, or was refused, for want of bytes.
  bool overflowed() const { return overflowed_; }

  // Nothing if that time is not held. `fraction` is from 0 to 1. The first to ask about a tick pays
  // for its index.
  std::optional<Moment> At(uint64_t number, double fraction);

  void Save(v1::SavedHistory& out) const;
  // Takes the place of what it holds, with `last_number` as the tick of the last record. Bad data
  // is INVALID_ARGUMENT, and changes nothing.
  absl::Status Load(const v1::SavedHistory& saved, uint64_t last_number, const Limits& limits);

 private:
  struct Slot {
    TickRecord record;
    uint64_t bytes = 0;
    bool indexed = false;
    MotionIndex index;
  };

  const MotionIndex& IndexOf(size_t slot);

  uint64_t past_ticks_;
  uint64_t most_bytes_;
  std::vector<Slot> slots_;  // Oldest first.
  uint64_t last_number_ = 0;
  uint64_t bytes_ = 0;
  bool overflowed_ = false;
  RayTree::Workspace workspace_;
};

}  // namespace sinew

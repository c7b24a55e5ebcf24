// Lag compensation: the hitboxes and platforms of the last few ticks, so that a shot can be tested
// against the scene as the shooter saw it.
//
// After each tick, HistoryRecorder writes one TickRecord, with its sessions in order of id. The
// history is a bounded queue of those records, and the newest reuses the memory of the oldest, so a
// steady scene allocates nothing. A HistorySample is the scene at one time, on a tick or
// interpolated between two. The first ray to ask about a tick builds a BVH over the space that each
// session moved through since the tick before. ray_answers.h casts the API's rays at samples.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "sinew/engine/limits.h"
#include "solvers/history/history_sample.h"

namespace sinew {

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
  uint64_t first_number() const {
    return entries_.empty() ? 0 : last_number_ + 1 - entries_.size();
  }
  uint64_t last_number() const { return last_number_; }
  uint64_t most_bytes() const { return most_bytes_; }
  uint64_t largest_record_bytes() const;
  // The last Add dropped a tick, or was refused, for want of bytes.
  bool overflowed() const { return overflowed_; }

  // Nothing if that time is not held. `fraction` is from 0 to 1. The first to ask about a tick pays
  // for its index.
  std::optional<HistorySample> At(uint64_t number, double fraction);

  // Appends a serialised SavedHistory.
  void Save(std::string& bytes) const;
  // Fills an empty history from one, with `last_number` as the tick of the last record. `parse`
  // reads each of its parts in turn. Bad data is INVALID_ARGUMENT, and leaves it of no use.
  using Parse = absl::FunctionRef<absl::Status(std::string_view, google::protobuf::Message&)>;
  absl::Status Load(std::string_view saved, uint64_t last_number, const Limits& limits,
                    Parse parse);

 private:
  struct Entry {
    TickRecord record;
    uint64_t bytes = 0;
    bool indexed = false;
    MotionIndex index;
  };

  const MotionIndex& IndexOf(size_t position);

  uint64_t past_ticks_;
  uint64_t most_bytes_;
  std::vector<Entry> entries_;  // Oldest first.
  uint64_t last_number_ = 0;
  uint64_t bytes_ = 0;
  bool overflowed_ = false;
  LinearBvh::Workspace workspace_;
};

}  // namespace sinew

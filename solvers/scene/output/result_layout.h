// Gives each session's result a place in a frame. The frame is overwritten in place, so that a
// steady scene allocates nothing.
#pragma once

#include <deque>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "solvers/scene/group.h"
#include "solvers/scene/output/event_results.h"
#include "solvers/scene/output/result_rows.h"

namespace sinew {

class ResultLayout {
 public:
  // Begin, then Add for each session by rising id, then End. The places then hold for as many ticks
  // as the sessions, their lanes and their plans stay as they are.
  void Begin(const Limits& limits, v1::Frame& frame);
  void Add(const Session& session, const OutputPlan& plan, ResultPlace& place);
  void End();

  // The frame keeps the memory of the largest result that each place has had. This is their sum, in
  // which a result that is partly in blocks counts twice.
  uint64_t held_bytes() const { return held_bytes_; }
  // Frees that, and every place.
  void Release();

  // Gives each MOVING block the bones that any of its sessions has off rest. Returns whether that
  // has changed a block, whose poses must then be written again.
  bool FitMovingBlocks(absl::FunctionRef<std::span<const OffRest>(const Batch&)> off_rest_of);

  // After the results are written: takes out those that are unchanged, and adds events and the
  // columns whose rows differ in length. Returns whether that has invalidated the places.
  bool Complete();
  // Reports the sessions that there was no room for.
  void ReportLeftOut(const Limits& limits, Problems& problems) const;

 private:
  struct Member {
    const Session* session;
    const ResultPlace* place;
  };

  // One ResultBlock.
  struct ResultTable {
    const OutputPlan* plan = nullptr;
    v1::ResultBlock* message = nullptr;
    ResultColumns columns;
    std::vector<Member> members;
    bool has_roots = false;
    bool has_root_rotations = false;
    uint64_t held_bytes = 0;
  };

  void Hold(uint64_t bytes, uint64_t& held);
  ResultTable& TableFor(const OutputPlan& plan, const Group& group);
  static void Shape(ResultTable& table);
  static bool RemoveUnchanged(ResultTable& table);
  static void WritePlaying(const ResultTable& table);
  static void WriteEvents(const ResultTable& table);

  v1::Frame* frame_ = nullptr;
  uint64_t bytes_left_ = 0;
  std::vector<const ResultPlace*> readable_;
  std::vector<Member> with_readable_events_;
  ReadableEvents readable_events_;
  std::vector<uint64_t> readable_held_bytes_;
  uint64_t held_bytes_ = 0;
  bool some_changed_only_ = false;
  std::deque<ResultTable> tables_;
  size_t tables_used_ = 0;
  absl::flat_hash_map<const OutputPlan*, ResultTable*> by_plan_;
  ResultTable* last_table_ = nullptr;
  uint64_t left_out_ = 0;
  uint64_t first_left_out_ = 0;
};

}  // namespace sinew

// Where the rows of a block go. Clients tend to send the same ids in the same order on every tick,
// so that is worked out once, and again only when the ids change or sessions come, go or move.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/scene/input/input_column.h"
#include "solvers/scene/population.h"

namespace sinew {

class RowPlan {
 public:
  static constexpr size_t kMostBytesForEachRow = 256;

  // The rows of one batch's sessions.
  struct Delivery {
    Batch* batch;
    LaneRows rows;
  };

  // Reports the ids that are no session's. `destination` is the rig that all are moving to, or
  // null.
  void Find(std::string_view ids, Group* destination, Population& population, const Path& block,
            Problems& problems);

  // Those of one rig are together, in the order of the rigs' names.
  std::span<BlockRow> rows() { return rows_; }
  // The end of the rows that have the same rig as `first`.
  size_t EndOfGroup(size_t first) const;
  // For some of those, which have one rig. The bad ones are left out.
  std::span<const Delivery> Deliveries(std::span<const BlockRow> rows,
                                       const Population& population);
  // Says that some rows are marked as bad, or that their sessions have moved.
  void Spoil() { arrangement_ = 0; }

  size_t bytes_held() const;

 private:
  void SortByGroup(const Population& population);

  std::string ids_;
  uint64_t arrangement_ = 0;       // The population's, while the plan holds.
  std::vector<Session*> guesses_;  // For each row, its session on the last tick.
  std::vector<BlockRow> rows_;
  std::vector<BlockRow> unsorted_;
  std::vector<Delivery> deliveries_;
  // The deliveries of each rig, once they have been worked out.
  struct Known {
    const BlockRow* first_row;
    size_t first;
    size_t count;
  };
  std::vector<Known> known_;
};

}  // namespace sinew

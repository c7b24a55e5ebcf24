// Applies Block messages: many sessions' updates as columns of bytes.
#pragma once

#include <deque>
#include <vector>

#include "sinew/v1/tick.pb.h"
#include "solvers/base/work_budget.h"
#include "solvers/scene/input/checked_block.h"
#include "solvers/scene/input/play_input.h"
#include "solvers/scene/input/resolved_update.h"
#include "solvers/scene/input/row_plan.h"

namespace sinew {

// One is reused for every tick, so that it stops allocating.
class BlockReader {
 public:
  BlockReader(Population& population, Anchors& anchors, const Limits& limits, WorkBudget& budget,
              Problems& problems)
      : population_(population),
        anchors_(anchors),
        limits_(limits),
        budget_(budget),
        problems_(problems),
        shared_(population, limits, problems) {}

  // Checks it, and leaves most of it as pending writes. It must last until those are made.
  void Apply(const v1::Block& block, const Path& path);
  // Makes every pending write now. Whoever would move sessions, or read their inputs, calls this
  // first.
  void Flush();
  // Once every pending write has been made.
  void EndTick();

 private:
  // Null if the block is refused.
  RowPlan* FindRows(const v1::Block& block, const Path& path);
  void ApplyToGroup(const v1::Block& block, RowPlan& plan, std::span<BlockRow> rows,
                    const Path& path);

  Population& population_;
  Anchors& anchors_;
  const Limits& limits_;
  WorkBudget& budget_;
  Problems& problems_;
  ResolvedUpdate shared_;
  BlockPlays plays_;
  std::vector<RowPlan> row_plans_;  // For each block of a tick, in order.
  size_t row_plans_used_ = 0;
  size_t rows_read_ = 0;
  size_t most_rows_read_ = 0;
  std::deque<CheckedBlock> checked_;
  size_t checked_used_ = 0;
  std::vector<Batch*> waiting_;
};

}  // namespace sinew

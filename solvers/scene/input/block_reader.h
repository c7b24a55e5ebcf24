// Applies Block messages: many sessions' updates as columns of bytes.
#pragma once

#include <deque>
#include <vector>

#include "sinew/v1/tick.pb.h"
#include "solvers/base/work_budget.h"
#include "solvers/scene/input/checked_block.h"
#include "solvers/scene/input/play_input.h"
#include "solvers/scene/input/resolved_update.h"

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
  bool FindRows(const v1::Block& block, const Path& path);
  void SortRowsByGroup();
  void ApplyToGroup(const v1::Block& block, std::span<BlockRow> rows, const Path& path);
  void Post(const CheckedBlock& checked, std::span<const BlockRow> rows);

  Population& population_;
  Anchors& anchors_;
  const Limits& limits_;
  WorkBudget& budget_;
  Problems& problems_;
  ResolvedUpdate shared_;
  BlockPlays plays_;
  std::vector<BlockRow> rows_;
  std::vector<BlockRow> sorted_rows_;

  // The sessions of the last tick's rows. Clients tend to send the same ones in the same order.
  std::vector<Session*> guesses_;
  size_t guesses_used_ = 0;
  std::deque<CheckedBlock> checked_;
  size_t checked_used_ = 0;
  std::vector<Batch*> waiting_;
};

}  // namespace sinew

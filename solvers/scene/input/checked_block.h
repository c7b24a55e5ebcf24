// A Block message that has been checked against one rig, on its way into the sessions' columns.
// Writing it is left to the thread that solves each batch, just before it does: one pass over the
// crowd's memory in place of two, and on every core.
#pragma once

#include <optional>
#include <vector>

#include "solvers/scene/input/input_column.h"
#include "solvers/scene/input/input_effects.h"

namespace sinew {

struct CheckedBlock {
  // It keeps its memory.
  void Clear();
  void Add(AnyInputColumn column);
  // About how many cache lines it keeps for the next message.
  size_t lines_held() const;

  std::vector<AnyInputColumn> columns;
  std::vector<std::vector<CacheLine>> choices;  // Copies of the columns', which do not last.
  size_t choices_used = 0;
  std::optional<BoneList> bones;
  InputEffects effects;
  BadNumbers bad_numbers;
};

// Makes a batch's pending writes, in order.
void WritePending(const Schema& schema, Batch& batch);

}  // namespace sinew

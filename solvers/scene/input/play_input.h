// Block.plays. A row with no command must leave an earlier one standing, which no InputColumn can
// do, so these are written at once.
#pragma once

#include <span>
#include <vector>

#include "solvers/animation/layer.h"
#include "solvers/scene/input/input_column.h"

namespace sinew {

struct ColumnReader;

class BlockPlays {
 public:
  // Resolves the names and checks the lengths.
  void Read(const ColumnReader& in);
  // Marks the rows that have a bad number.
  void Check(std::span<BlockRow> rows, const Path& path, Problems& problems) const;
  void Apply(const BlockRow& row) const;
  bool empty() const { return plays_.empty(); }

 private:
  struct Resolved {
    const v1::Block::Plays* message;
    const Layer* layer;
    size_t first_state;  // In `states_`.
    float fade_seconds;
  };

  std::vector<Resolved> plays_;
  std::vector<uint32_t> states_;
};

}  // namespace sinew

// The inputs of guarded sessions that were sent a bad number. A player's client chooses those
// numbers, so refusing the update would let it void what the game sent beside them, such as the
// root. Each such input keeps its last value instead, and is marked for the guard to report.
#pragma once

#include <array>
#include <vector>

#include "absl/functional/function_ref.h"
#include "solvers/scene/batch.h"

namespace sinew {

// Those of one update, which is row 0, or of one block.
class BadNumbers {
 public:
  void Clear() { kept_.clear(); }
  size_t lines_held() const { return kept_.capacity() * sizeof(Kept) / sizeof(CacheLine); }

  // `input` is numbered as in BadNumberColumns. A bone keeps only `column`, and a target or the
  // aimer keeps all of its columns.
  template <typename Value>
  void Add(const Schema& schema, uint32_t row, uint32_t input, Column<Value> column) {
    if (input < schema.bad_numbers->bones) {
      Keep(row, input, column);
    } else {
      KeepTarget(schema, row, input);
    }
  }
  // After a block's last Add.
  void SortByRow();

  // Calls `write`, which gives each of `lanes` its row, and undoes it for the inputs that were bad.
  void Apply(const Schema& schema, Batch& batch, LaneMask lanes,
             const std::array<uint32_t, kLanes>& rows, absl::FunctionRef<void()> write) const;

 private:
  // One number of a session.
  struct Kept {
    uint32_t row;
    uint32_t input;
    uint32_t line;
    uint32_t bytes;
  };

  template <typename Value>
  void Keep(uint32_t row, uint32_t input, Column<Value> column) {
    using Scalar = typename Rows<Value>::Scalar;
    for (uint32_t line = 0; line < column.kLines; line += Column<Scalar>::kLines) {
      kept_.push_back({row, input, column.line + line, sizeof(Scalar)});
    }
  }
  void KeepTarget(const Schema& schema, uint32_t row, uint32_t input);

  std::vector<Kept> kept_;
};

}  // namespace sinew

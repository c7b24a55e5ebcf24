// Where in a frame the results of a batch's lanes go.
#pragma once

#include <algorithm>
#include <vector>

#include "solvers/format/result_columns.h"
#include "solvers/scene/batch.h"

namespace sinew {

// The columns of one ResultBlock. One that its sessions do not ask for is null.
struct ResultColumns {
  char* operator[](ResultColumnIndex column) const { return bytes[column.number]; }

  std::array<char*, kResultColumns.size()> bytes{};
  PoseBones bones;
};

template <typename Value>
void AppendItem(const Value& value, std::string* bytes) {
  bytes->append(reinterpret_cast<const char*>(&value), sizeof(value));
}

// Each lane's row of a column, or else the floats that `field` picks from its readable result.
// Kernels write every lane, so those outside `lanes` get a row that nobody reads.
template <typename Field>
RowsOut RowsOf(const Batch& batch, LaneMask lanes, ResultColumnIndex column, size_t row_bytes,
               const Field& field) {
  RowsOut rows;
  if (lanes != LaneMask::All()) {
    thread_local std::vector<char> unread;
    unread.resize(std::max(unread.size(), row_bytes));
    rows.fill(unread.data());
  }
  for (const size_t lane : lanes) {
    const ResultPlace& place = batch.results[lane];
    rows[lane] = place.columns != nullptr
                     ? (*place.columns)[column] + place.row * row_bytes
                     : reinterpret_cast<char*>(field(*place.readable)->mutable_data());
  }
  return rows;
}

}  // namespace sinew

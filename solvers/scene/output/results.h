// Writes sessions' results into the places that a ResultLayout has made for them.
#pragma once

#include "solvers/format/result_columns.h"
#include "solvers/scene/batch.h"

namespace sinew {

// Where the columns of one ResultBlock are. One that its sessions do not ask for is null.
struct ResultColumns {
  char* operator[](ResultColumnIndex column) const { return bytes[column.number]; }

  std::array<char*, kResultColumns.size()> bytes;
};

// Those whose results have diagnostics or shapes.
LaneMask ExplainedLanes(const Batch& batch);

// For a batch that has been solved. Threads may do different batches at once.
void WriteResults(const Rig& rig, const BatchView& solved, Batch& batch);

}  // namespace sinew

// Writes sessions' results into the places that a ResultLayout has made for them.
#pragma once

#include "solvers/scene/batch.h"

namespace sinew {

// The bytes of one ResultBlock's columns.
struct ResultColumns {
  char* rotations;
  char* translations;
  char* scales;
  char* world_positions;
  char* world_rotations;
  char* world_scales;
  char* skinning_matrices;
  char* levels;
  char* checksums;
  char* root_positions;  // Null if no session of the block stands on the ground.
};

// Those whose results have diagnostics or shapes.
LaneMask ExplainedLanes(const Block& block);

// For a block that has been solved. Threads may do different blocks at once.
void WriteResults(const Rig& rig, const BlockView& solved, Block& block);

}  // namespace sinew

#pragma once

#include <memory>
#include <vector>

#include "solvers/core/stage.h"

namespace sinew {

// Runs `parts` in order as one solver. Its diagnostics are those of the part that fares worst, with
// the hinges and bone count of all.
std::unique_ptr<Solver> GroupSolvers(std::vector<std::unique_ptr<Solver>> parts);

}  // namespace sinew

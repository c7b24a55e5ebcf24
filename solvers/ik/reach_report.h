// Diagnostics for solvers that bring a tip to a target.
#pragma once

#include <string>

#include "sinew/v1/frame.pb.h"
#include "solvers/core/block_view.h"
#include "solvers/core/target_kernel.h"

namespace sinew {

// What a solver knows of one lane. Positions are those of BlockView::OffsetFromRoot.
struct ReachFacts {
  const std::string& quoted_slot;
  Vec3d root;
  Vec3d tip;
  double least_reach = 0;
  double reach = 0;
  double tolerance = 0;
  bool clamped = false;
};

// Sets the outcome, the status and the distances. `out` has the applied weight.
void ReportReach(const ReachFacts& facts, const TargetRows& target, const BlockView& block,
                 size_t lane, v1::SolverDiagnostics& out);

}  // namespace sinew

// The limb solver: two bones, in closed form.
#pragma once

#include <memory>

#include "sinew/v1/solvers.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"
#include "solvers/ik/limb/limb_kernel.h"

namespace sinew {

struct LimbTargets {
  std::string goal;  // See SolverReport.
  Scratch<TargetRows> target;
  std::optional<Scratch<TargetRows>> pole;
};

// `tolerance` only decides what diagnostics call arrived.
std::unique_ptr<Solver> MakeLimb(LimbShape shape, const LimbTargets& targets, float tolerance,
                                 Compiler& compiler);

std::unique_ptr<Solver> CompileLimb(const v1::Solver& message, const Path& path,
                                    Compiler& compiler);

}  // namespace sinew

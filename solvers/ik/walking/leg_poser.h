// The stage that puts an animated body's legs on their planned footsteps.
#pragma once

#include <memory>

#include "solvers/core/stage.h"
#include "solvers/ik/walking/walker_kernel.h"
#include "solvers/locomotion/walking_body.h"

namespace sinew {

// Where it finds the plan.
struct PlanScratch {
  Scratch<WalkerBodyRows> body;
  Scratch<WalkerFootRows> feet;  // One for each leg.
};

// Null after an error.
std::unique_ptr<Stage> MakeLegPoser(const WalkingBody& body, const PlanScratch& plan,
                                    const Path& path, Compiler& compiler);

}  // namespace sinew

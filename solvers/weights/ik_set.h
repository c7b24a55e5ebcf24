// An IK set is a stage that holds solvers, and works out the weight that they act at.
//
// On each update the set runs its weight processors in order (weight_chain.h). The chain starts at
// 1, and each processor multiplies or caps it. The chain, the set's weight and the session's global
// weight multiply to the final weight. The applied weight moves linearly toward the final weight,
// at the rate of the set's fades. Each solver then runs at the applied weight times its own. Lanes
// at 0 are masked out, and a set that is at 0 in every lane runs no solver.
//
// Most processors are gates, which give 1 where a condition holds and 0 elsewhere (condition.h).
#pragma once

#include <memory>

#include "sinew/v1/rig.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

std::unique_ptr<Stage> CompileIkSet(const v1::IkSet& set, const Path& path, Compiler& compiler);

}  // namespace sinew

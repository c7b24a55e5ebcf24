// The limb solver: two bones, in closed form.
#pragma once

#include <memory>

#include "sinew/v1/solvers.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

std::unique_ptr<Solver> CompileLimb(const v1::Solver& message, const Path& path,
                                    Compiler& compiler);

}  // namespace sinew

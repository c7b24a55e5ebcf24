// The factories of the built-in weight processors. See Registry::Factory.
#pragma once

#include <memory>

#include "sinew/v1/weights.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

std::unique_ptr<Processor> CompileFromParameter(const v1::WeightProcessor& message,
                                                const Path& path, Compiler& compiler);
std::unique_ptr<Processor> CompileTargetExists(const v1::WeightProcessor& message, const Path& path,
                                               Compiler& compiler);

}  // namespace sinew

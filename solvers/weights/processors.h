// The factories of the built-in weight processors. See Registry::Factory.
#pragma once

#include <memory>

#include "sinew/v1/weights.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

ProcessorFactory CompileAimerHasTarget;
ProcessorFactory CompileAnimatorState;
ProcessorFactory CompileCompare;
ProcessorFactory CompileConditions;
ProcessorFactory CompileFromParameter;
ProcessorFactory CompileLookAtRange;
ProcessorFactory CompileMode;
ProcessorFactory CompileStance;
ProcessorFactory CompileState;
ProcessorFactory CompileTargetExists;

}  // namespace sinew

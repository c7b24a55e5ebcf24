// Works out how each state's clips run when it loops: their laps, which are gaits or idles, and the
// offsets that keep a blend's gaits in step.
#pragma once

#include <span>

#include "solvers/animation/state.h"
#include "solvers/core/compiler.h"

namespace sinew {

// It passes over a state that had an error.
void TimeLoops(std::span<State> states, const Compiler& compiler);

}  // namespace sinew

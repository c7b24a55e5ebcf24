// Finds the travel of a clip that was not made in place, for a state that moves the root by it.
//
// The bone that carries the body is the one that ends farthest along the floor from where it began.
// If it stays near a steady line, that line is the travel, and the body keeps its sway. Otherwise,
// as in a lunge or a stop, the travel is its whole path along the floor.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "solvers/animation/clip.h"
#include "solvers/core/compiler.h"

namespace sinew {

// A copy of `clip` that stays in place, and has a travel. Its new keys are kept in `values`.
// Nothing if the clip goes nowhere.
std::optional<Clip> TakeTravelOut(const Clip& clip, const Compiler& compiler,
                                  std::deque<std::vector<KeyValue>>& values);

}  // namespace sinew

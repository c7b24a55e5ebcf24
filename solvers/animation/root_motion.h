// Moves a session's root as its clips travel. It moves the root that the client gave, so the
// client can put that anywhere, and the clips carry on from there.
#pragma once

#include <span>

#include "solvers/animation/passage.h"
#include "solvers/core/schema.h"

namespace sinew {

// `weight` is that of the state whose clips they are.
void MoveRootAlong(std::span<const Passage> passages, double weight, const Schema& schema,
                   Lane session);

}  // namespace sinew

// A person's arm, for the solvers that pose humanoids.
//
// A wrist's place leaves the elbow free to swivel about the line from the shoulder, and a plain
// limb keeps whatever swivel came in. An arm chooses it. The collar bone first lifts and reaches
// with the hand. The elbow then goes where a model of a person puts it for that place and rotation
// of the hand, and out of the trunk. Last, the forearm and its twist bones share the wrist's roll.
// Near the place where the animation has the hand, each step gives way to the animation, so a
// target there changes nothing. An arm keeps nothing from tick to tick.
#pragma once

#include <memory>

#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"
#include "solvers/ik/arm/arm_kernel.h"

namespace sinew {

// As SolveLimb. A pole decides the elbow's swivel.
LaneMask SolveArm(const ArmShape& shape, const LimbGoal& goal, const PoseView& pose);

// A solver for `limb`, which has an arm's role. Null after an error.
std::unique_ptr<Solver> CompileArm(const v1::Limb& limb, const Path& path, Compiler& compiler);

}  // namespace sinew

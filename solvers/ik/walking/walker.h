// Plays a rig's locomotion states, as two stages round the animator.
//
// The first follows each root and plans its footsteps, which sets the phase and the weights of the
// clips that the animator then samples. The second bends the animated body to those footsteps, as
// far as the states show through any fade or layer. It does so on the root's own floor: a grounder
// takes the feet up and down from there, as it does for any clip.
//
// All of a rig's locomotion states share one planner, so the feet stay planted in a fade from one
// to another.
#pragma once

#include <memory>
#include <vector>

#include "solvers/animation/animator.h"
#include "solvers/ik/limb/limb_kernel.h"
#include "solvers/ik/walking/walker_kernel.h"
#include "solvers/locomotion/footstep_planner.h"
#include "solvers/locomotion/root_tracker.h"

namespace sinew {

// A locomotion state. They are in the order of the planner's sets.
struct WalkingState {
  uint32_t number;  // As a layer's columns hold it.
  PlannerSettings settings;
  std::optional<float> steering;  // With `facing: TRAVEL`, its fastest turn in radians a second.
};

struct WalkerParts {
  WalkingBody body;
  std::vector<WalkingState> states;
  std::vector<WeighedGaits> sets;
  Column<float> pace;  // See State::Driven.
};

struct WalkerStages {
  std::unique_ptr<Stage> before_animator;
  std::unique_ptr<Stage> after_animator;
};

// Both are null after an error. `path` is that of the first state's message.
WalkerStages MakeWalker(WalkerParts parts, const Path& path, Compiler& compiler);

}  // namespace sinew

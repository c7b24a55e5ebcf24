// Checks an Animator message, and compiles its states and layers.
#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "solvers/animation/clip_library.h"
#include "solvers/animation/layer.h"

namespace sinew {

// Layers point into the two lists before them, so it can be moved but not copied.
struct AnimatorGraph {
  NameTable state_names{"state", code::kUnknownState};
  NameTable layer_names{"layer", code::kUnknownLayer};
  std::vector<State> states;
  std::vector<Transition> from_any_state;
  std::vector<Layer> layers;
};

// Fills in a locomotion state, which has this index among Animator.states. It reports its own
// problems.
using DrivenStateReader = absl::FunctionRef<void(int index, ClipLibrary& clips, State& state)>;

std::string NameOfState(const v1::Animator::State& state);

AnimatorGraph ReadAnimator(const v1::Rig& rig, ClipLibrary& clips, const Path& path,
                           DrivenStateReader read_driven, Compiler& compiler);

}  // namespace sinew

// Checks an Animator message, and compiles its states and layers.
#pragma once

#include <vector>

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

AnimatorGraph ReadAnimator(const v1::Rig& rig, const ClipLibrary& clips, const Path& path,
                           Compiler& compiler);

}  // namespace sinew

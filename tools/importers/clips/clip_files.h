// Clips that come from another file than their rig.
#pragma once

#include "absl/status/status.h"
#include "tools/importers/clips/clip_choice.h"
#include "tools/importers/model.h"

namespace sinew {

// Moves the clips of `source` to `imported`, by their bones' names, with their lengths multiplied
// by `scale`. A bone that the two hang from different bones keeps the place that `source` gives it.
absl::Status MoveClips(ImportedRig source, double scale, ClipChoice& choice, ImportedRig& imported);

}  // namespace sinew

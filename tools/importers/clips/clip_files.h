// Clips that come from another file than their rig.
#pragma once

#include "absl/status/status.h"
#include "tools/importers/clips/clip_choice.h"
#include "tools/importers/model.h"

namespace sinew {

// Moves the clips of `source` to `imported`, so that they play right there, or refuses them.
//
// If the two have the same skeleton, once `source`'s lengths are multiplied by `scale`,
// the tracks go to the bones of their names. A bone that the two hang from different bones keeps
// the place that `source` gives it. Between other humanoids the clips are retargeted. Any other two
// skeletons must share their bones' names and axes, and may differ only in their lengths.
absl::Status MoveClips(ImportedRig source, double scale, ClipChoice& choice, ImportedRig& imported);

}  // namespace sinew

// Exporters key every bone's translation and scale, and leave rounding noise in nearly all of those
// keys. The engine would have to play such tracks, and send their results.
#pragma once

#include "sinew/v1/rig.pb.h"

namespace sinew {

// Removes, from the clips at `first_clip` and after, each translation that stays within 1e-5 of the
// skeleton's size of its rest, and each scale that stays within 1e-5 of its own. No clip's length
// changes. `rig` lists parents before their children.
void DropStillTracks(int first_clip, v1::Rig& rig);

}  // namespace sinew

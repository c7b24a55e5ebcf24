// Clips that go nowhere, for a game that moves the root itself.
#pragma once

#include "tools/importers/model.h"

namespace sinew {

// Takes the travel along the floor out of each clip, and leaves the bob, the sway and the turns.
// Clip.travel keeps what was taken. The notes say how fast each went.
void PutClipsInPlace(ImportedRig& imported);

}  // namespace sinew

// How the mannequin moves, and what it holds.
#pragma once

#include "sinew/v1/rig.pb.h"

namespace sinew {

// Adds the crossbow's sockets and the clips to the mannequin's bones.
void AddCrossbowAndClips(v1::Rig& rig);

}  // namespace sinew

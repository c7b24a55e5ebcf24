// Finds the bones that spread a wrist's roll along a forearm.
#pragma once

#include "tools/importers/model.h"

namespace sinew {

// Fills in Rig.twist_bones, for each arm that has its roles, and notes what it found. A twist bone
// lies along a forearm, and is named as a twist bone or as a further piece of that forearm.
void FindTwistBones(ImportedRig& imported);

}  // namespace sinew

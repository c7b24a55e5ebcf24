// The way that an import faces.
#pragma once

#include "absl/status/status.h"
#include "tools/importers/model.h"

namespace sinew {

// Turns the top bones, at rest and in every clip, so that the rig faces +Z with +Y up. Its skins
// stay as they are, so its mesh turns with it.
absl::Status TurnToFaceZ(ImportedRig& imported);

}  // namespace sinew

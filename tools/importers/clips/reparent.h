// Gives a bone another parent, and leaves it where it was: at rest, and all through every clip.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "tools/importers/clips/clip_choice.h"
#include "tools/importers/model.h"

namespace sinew {

// Both are bones of the rig. The bone gets linear keys: at the times of all those that bear on it,
// and between them where it would stray by over 0.02 degrees, or 1/10,000 of the skeleton's size.
absl::Status Reparent(const std::string& bone, const std::string& parent, ClipChoice& choice,
                      ImportedRig& imported);

}  // namespace sinew

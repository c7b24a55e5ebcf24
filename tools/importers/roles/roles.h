// Gives an imported rig its humanoid roles and axes. A VRM file states them. For any other model,
// bone_names.h reads a side and a body part from each name, and limbs.h finds the four limbs by
// those names or, failing that, by the shape of the rest pose. humanoid.h works out the hips,
// spine, head and facing from the limbs. The user's options are laid over the result,
// fingers.h names the bones below each hand, and a foot that does not hang from its shin is moved
// there.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "tools/importers/clips/clip_choice.h"
#include "tools/importers/model.h"

namespace sinew {

bool IsRoleName(std::string_view name);

// Keeps the roles that the file states, or else guesses a model's, and lays `options` over them.
// What it chose goes in the notes, and what it doubts in the warnings.
absl::Status AssignRoles(const ImportOptions& options, ClipChoice& choice, ImportedRig& imported);

}  // namespace sinew

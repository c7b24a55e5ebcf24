// Gives an imported rig its humanoid roles and axes.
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

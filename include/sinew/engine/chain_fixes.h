// Mends for the faults in chains' joint lists.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "sinew/engine/limits.h"
#include "sinew/v1/rig.pb.h"
#include "sinew/v1/service.pb.h"

namespace sinew {

// One for each fault, in the rig's order.
std::vector<v1::Fix> FindFixes(const v1::Rig& rig, const Limits& limits = {});

// Applies a fix that was found for `rig` as it is now.
absl::Status ApplyFix(const v1::Fix& fix, v1::Rig& rig, const Limits& limits = {});

// Applies them all, and returns them.
std::vector<v1::Fix> ApplyAllFixes(v1::Rig& rig, const Limits& limits = {});

}  // namespace sinew

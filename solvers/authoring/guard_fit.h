// Derives a guard's limits from a rig's own clips. It samples each track 16 times from key to key,
// with the animator's sampler, takes the extremes of each quantity that the guard measures, and
// widens them by a margin.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sinew/engine/limits.h"
#include "sinew/v1/rig.pb.h"
#include "solvers/base/problems.h"

namespace sinew {

struct GuardFit {
  std::vector<std::string> clips;  // Empty for all.
  double margin_degrees = 10;      // Added at both ends of each angle's range.
  // Added at both ends of a box: this part of the bone's length or, if that is more, of its travel.
  double margin_share = 0.05;
  double speed_factor = 1.5;  // Times the fastest turn.
};

// The rig's guard, or a new one, with `bones` replaced by limits that the clips and the rest pose
// stay within. A rig without clips gets the default limits, written out. Nothing after an error.
std::optional<v1::Guard> FitGuard(const v1::Rig& rig, const GuardFit& fit, const Limits& limits,
                                  Problems& problems);

}  // namespace sinew

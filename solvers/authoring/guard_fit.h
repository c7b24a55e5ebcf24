// Writes out the limits that a guard learns from a rig's clips, so that a rig can do without them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sinew/engine/limits.h"
#include "sinew/v1/rig.pb.h"
#include "solvers/base/problems.h"

namespace sinew {

// For the margins, see Margins in bone_motion.h.
struct GuardFit {
  std::vector<std::string> clips;  // Empty for all.
  std::optional<double> margin_degrees;
  std::optional<double> margin_share;
  double speed_factor = 1.5;
};

// The rig's guard, or a new one, with `bones`, `body` and the body of each stance replaced. A rig
// without clips gets the limits of anatomy, and its stances stay. Nothing after an error.
std::optional<v1::Guard> FitGuard(const v1::Rig& rig, const GuardFit& fit, const Limits& limits,
                                  Problems& problems);

}  // namespace sinew

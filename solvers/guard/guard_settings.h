// A Guard message, checked, with its defaults and the rig's joints worked in.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sinew/v1/guard.pb.h"
#include "solvers/anatomy/rotation_ranges.h"
#include "solvers/batch/finding.h"
#include "solvers/core/compiler.h"
#include "solvers/guard/guard_kernel.h"

namespace sinew {

inline constexpr Range kExtentRange = {0, kPositionRange.max};

struct GuardRules {
  bool Checks(GuardRule rule) const { return ActionOf(rule) != v1::Guard::OFF; }
  bool Corrects(GuardRule rule) const { return ActionOf(rule) == v1::Guard::CORRECT; }
  v1::Guard::Action ActionOf(GuardRule rule) const { return actions[static_cast<size_t>(rule)]; }

  std::array<v1::Guard::Action, kGuardRuleSlots> actions{};  // By GuardRule.
  float tolerance_radians = 0;
  float tolerance = 0;
  float catch_up_seconds = 0;
};

// In both of these, what is not checked is absent, or 0.
struct BoneLimits {
  BoneIndex bone{};
  std::optional<BoxRange> translation;
  std::optional<BoxRange> scale;
  std::optional<RotationRange> rotation;
  float radians_per_second = 0;
};

struct TargetLimits {
  uint32_t slot = 0;
  BonePath from;  // Empty for the root.
  float distance = 0;
  float speed = 0;
};

struct GuardSettings {
  GuardRules rules;
  std::vector<BoneLimits> bones;      // One for each bone.
  std::vector<TargetLimits> targets;  // By rising slot.
};

// The rig's solvers must have been compiled, so that it knows their slots.
GuardSettings ReadGuard(const v1::Guard& message, const Path& path, Compiler& compiler);
// One part of that.
std::vector<TargetLimits> ReadTargetLimits(const v1::Guard& message, const Path& path,
                                           const GuardRules& rules, Compiler& compiler);

}  // namespace sinew

// What a guard finds in a batch. The scene makes it a Violation in the frame.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sinew/engine/geometry.h"

namespace sinew {

// Numbered as Violation.Rule is.
enum class GuardRule : uint8_t {
  kStretch = 1,
  kScale,
  kJoint,
  kTurnSpeed,
  kTargetDistance,
  kTargetSpeed,
};

// The size of a table that rules index.
inline constexpr size_t kGuardRuleSlots = static_cast<size_t>(GuardRule::kTargetSpeed) + 1;

struct Finding {
  bool of_target() const { return rule >= GuardRule::kTargetDistance; }

  GuardRule rule;
  bool corrected;
  uint8_t lane;
  uint32_t subject;  // The number of the bone, or of the slot.
  float amount;
  Vec3d legal_position;  // For a target, in world space.
};

}  // namespace sinew

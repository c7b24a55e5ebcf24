// What a guard finds in a batch. The scene makes it a Violation in the frame.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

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
  kPlace,
  kLean,
  kTwist,
  kBodySpeed,
  kSpin,
  kRootSpeed,
  kBadNumber,
};

// The size of a table that rules index.
inline constexpr size_t kGuardRuleSlots = static_cast<size_t>(GuardRule::kBadNumber) + 1;

struct Finding {
  // What broke the rule.
  struct Subject {
    enum class Kind : uint8_t { kSession, kBone, kSlot };

    Kind kind = Kind::kSession;
    uint32_t number = 0;
  };

  GuardRule rule;
  bool corrected;
  uint8_t lane;
  Subject subject;
  float amount;
  std::optional<Vec3d> legal_position;  // For a target or a root, in world space.
};

}  // namespace sinew

// A Guard message, checked, with its defaults and the rig's joints worked in.
#pragma once

#include <optional>
#include <vector>

#include "sinew/v1/guard.pb.h"
#include "solvers/anatomy/rotation_ranges.h"
#include "solvers/core/compiler.h"
#include "solvers/guard/guard_kernel.h"
#include "solvers/guard/guard_rules.h"
#include "solvers/guard/limits/body_settings.h"

namespace sinew {

// In both of these, what is not checked is absent, or 0.
struct BoneLimits {
  BoneIndex bone{};
  std::optional<BoxRange> translation;
  std::optional<BoxRange> scale;
  std::optional<RotationRange> rotation;
  float radians_per_second = 0;
};

// An upright cylinder about the root, for a target that takes the body with it.
struct TargetRoom {
  Vec3d up;
  double radius = 0;
  double low = 0;
  double high = 0;
};

struct TargetLimits {
  uint32_t slot = 0;
  BonePath from;  // Empty for the root.
  float distance = 0;
  float speed = 0;
  std::optional<TargetRoom> room;
  bool is_head = false;
  // In place of `from` and `distance`, while the head has a target.
  std::optional<float> distance_from_head;
};

struct GuardSettings {
  GuardRules rules;
  std::vector<BoneLimits> bones;  // One for each bone.
  std::optional<BodySettings> body;
  std::vector<TargetLimits> targets;  // The head's first, and then by rising slot.
  float root_speed = 0;
  float interpolation_seconds = 0;
};

// The rig's animator and solvers must have been compiled, so that it knows its clips and slots.
GuardSettings ReadGuard(const v1::Guard& message, const Path& path, Compiler& compiler);

// Two parts of that. The second needs the settings' bones.
std::vector<TargetLimits> ReadTargetLimits(const v1::Guard& message, const Path& path,
                                           const GuardRules& rules,
                                           const std::optional<BodyShape>& shape,
                                           Compiler& compiler);
std::optional<BodySettings> ReadBodySettings(const v1::Guard& message, const Path& path,
                                             const std::vector<BoneLimits>& bones,
                                             const std::optional<BodyShape>& shape,
                                             const Compiler& compiler);

}  // namespace sinew

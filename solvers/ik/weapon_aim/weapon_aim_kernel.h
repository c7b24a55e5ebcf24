// The weapon aim, on lanes.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "solvers/ik/limb/limb_kernel.h"

namespace sinew {

// Paths start at the top of the skeleton, unless they say otherwise.
struct WeaponShape {
  struct Grip {
    LimbShape arm;
    BonePath to_hand;
    BonePath foregrip;  // Below the holding hand.
    bool match_rotation = false;
  };

  // A bone that takes a `share` of the weapon's turn, in character space.
  struct Follower {
    Joint joint;
    BonePath path;
    float share = 0;
  };

  LimbShape arm;  // It holds the weapon.
  BonePath to_hand;
  BonePath muzzle;  // Below that hand.
  std::optional<Grip> grip;
  std::vector<BonePath> pivots;  // The pivot is the mean of their ends.
  std::vector<Follower> head;    // The neck, if it turns, and then the head; or neither.
  std::vector<Joint> turned;     // All that the arms and the head turn.

  // Perpendicular unit vectors in character space.
  Vec3f forward;
  Vec3f up;
  Vec3f left;
  // In radians.
  float max_pitch = 0;
  float max_yaw = 0;
};

// In place of a pitch, while the target is not behind.
inline constexpr float kNotBehind = 4;

struct WeaponGoal {
  const TargetRows& target;
  const TargetRows* holding_pole;  // Each may be null.
  const TargetRows* other_pole;
  const Rows<float>& weight;
  const Rows<float>& dt;
  Rows<float>& behind_pitch;  // The last that it had for a target behind the pivot.
};

struct WeaponEnding {
  LaneMask aim_clamped;   // By the pitch limit, the yaw limit or a joint of the holding arm.
  LaneMask too_near;      // No ray from the muzzle's orbit meets the target.
  LaneMask grip_clamped;  // By a joint of the other arm.
};

// Lanes without a target or a weight keep their bits. `incoming` is room for `shape.turned`.
WeaponEnding SolveWeaponAim(const WeaponShape& shape, const WeaponGoal& goal, const PoseView& pose,
                            std::span<Rows<Quatf>> incoming);

}  // namespace sinew

// A rig's legs and its grounding settings, as the kernels read them. Everything is in character
// space. A height is measured along the rig's up, and a level vector lies across it.
#pragma once

#include <array>
#include <vector>

#include "solvers/skeleton/pose.h"

namespace sinew {

// The two points of a sole that bear weight: under the ankle, and under the toes' joint.
inline constexpr size_t kHeel = 0;
inline constexpr size_t kToe = 1;

// When a foot counts as planted, and how it returns to its animation once it is not. A foot with no
// lock has these too, since a step can displace any foot.
struct ContactSettings {
  bool locks = false;
  float max_speed = 0;
  float pace_share = 0;  // `max_speed` is raised to this part of the root's speed.
  float max_height = 0;
  float release_distance = 0;
  float release_angle = 0;  // In radians.
  float half_life_seconds = 0;
};

struct FootShape {
  // Each from the top of the skeleton.
  BonePath to_hip;
  BonePath to_knee;
  BonePath to_ankle;
  // In the ankle's own space.
  std::array<Vec3f, 2> sole;
  Vec3f side;  // Level when the foot stands, and across the way that it pitches.
  // Without a toe, nothing says how far the foot reaches, and both points stay under the ankle.
  bool has_toe = false;
  float ankle_height = 0;
  float length = 0;  // The leg's.
  float ray_up = 0;
  float ray_down = 0;
  float max_step = 0;
  ContactSettings contact;
};

struct GroundedBody {
  BonePath to_pelvis;
  Vec3f up;
  // A pose stands at height 0, unless it leaves the pelvis at rest and the rest pose stands
  // elsewhere, as the zero pose of a motion capture does.
  float rest_floor = 0;
  std::vector<Vec3f> rest_translations;  // Of `to_pelvis`.
  float max_slope = 0;                   // In radians, as is `max_tilt`.
  float half_life_seconds = 0;           // 0: feet and pelvis go straight to their goals.
  float tilt_share = 0;
  float max_tilt = 0;
  Vec3f pivot;  // Amid the feet at rest, at height 0.
};

}  // namespace sinew

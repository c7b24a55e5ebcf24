// What a person would do where targets leave a choice, on lanes.
#pragma once

#include <array>

#include "solvers/ik/limb/limb_kernel.h"
#include "solvers/targets/target_kernel.h"

namespace sinew {

// Where a knee, or an elbow with a bend hint, goes. Directions have length 1.
struct DefaultPole {
  BonePath to_mid;  // Both from the limb's root, which is included.
  BonePath to_tip;
  // In the space of the root's parent: a line amid all that the limb reaches, and the side of it
  // that the joint is then on. For any other line, that side is carried along the shortest arc.
  Vec3f line;
  Vec3f side;
  // The axis that a knee bends about, in its foot's frame. Zero for an elbow.
  Vec3f knee_axis;
};

// Places a pole for `limb`, which is still as it came in, to reach `goal`.
void PlacePole(const LimbShape& limb, const DefaultPole& rule, const TargetRows& goal,
               const PoseView& pose, TargetRows& pole);

// Directions and lengths are in character space.
struct FollowShape {
  // Each from the top of the skeleton.
  BonePath to_pelvis;
  BonePath to_head;
  std::array<BonePath, 2> to_hands;
  Vec3f up;
  Vec3f forward;
  float size = 1;  // From the pelvis to the head.
  // How much of the turn and of the way it makes.
  float turns = 1;
  float moves = 1;
};

struct FollowTick {
  const PoseView& pose;
  LaneMask lanes;
  const TargetRows& head;
  std::array<const TargetRows*, 2> hands;
  Rows<Vec3f>& translation;  // The pelvis's, in `pose`.
};

// Slides and turns the whole body, level, until it stands under the head's target.
void FollowHead(const FollowShape& shape, const FollowTick& tick);

}  // namespace sinew

// The steps of an arm's solve, on lanes. Each leaves the bits of a lane whose weight is 0 alone.
#pragma once

#include "solvers/ik/limb/limb_kernel.h"
#include "solvers/ik/links.h"

namespace sinew {

// The middle of an arm's range is the direction halfway between outward and forward. The elbow's
// swivel there is this many radians, from straight down toward outward.
inline constexpr float kMiddleSwivel = 0.62F;

// Directions have length 1. Unless they say otherwise, directions and points are in the chest's
// space: that of the parent of the collar bone or, without one, of the upper arm.
struct ArmShape {
  // A capsule from the hips to between the shoulders, which the elbow stays out of.
  struct Trunk {
    BonePath spine;  // Below the hips, down to the chest.
    Vec3f bottom;    // In the outer space of `spine`.
    Vec3f top;
    float radius = 0;
  };

  LimbShape limb;
  LinksShape links;  // The collar bone if there is one, the upper arm, the forearm and the hand.
  bool collar_moves = false;
  // No joint limits the shoulder or the elbow, and no scale distorts the arm.
  bool free = true;

  Vec3f outward;  // Away from the other arm.
  Vec3f up;
  Vec3f forward;
  float handedness = 1;  // -1 if those three, in that order, are left-handed.
  Vec3f collar_at_rest;  // Toward the shoulder.
  Trunk trunk;

  Vec3f hinge;    // What the elbow bends about, anticlockwise, in the upper arm's frame.
  Quatf neutral;  // The upper arm's local rotation in the middle of its range.

  // In the hand's frame: the forearm's direction and the elbow's hinge, as they are at rest.
  Vec3f hand_along;
  Vec3f hand_hinge;
  Quatf hand_at_rest;   // In the forearm's space.
  float pronation = 1;  // The sign, in that space, of a roll that turns the thumb inward.
};

// What PoseArm leaves for the steps after it.
struct ArmPlan {
  // How much of the animation's style the arm keeps: 1 where the target is at the hand's animated
  // place, and 0 far from it.
  Rows<float> style;
  Rows<Vec3f> pole;  // In character space. It is set only for an arm that is not `free`.
};

// Turns the collar bone, chooses the elbow's side, and takes a `free` arm to its target. Each
// weight is 0 or 1.
void PoseArm(const ArmShape& shape, const LimbGoal& goal, const PoseView& pose, ArmPlan& plan);

// Turns the hand to the target's rotation. The hand and the twist bones take `weight` of their
// turns, and the forearm all of its roll. Returns where the hand's joint held it.
LaneMask TurnWrist(const ArmShape& shape, const TargetRows& target, const Rows<float>& weight,
                   const ArmPlan& plan, const PoseView& pose);

// As LimitAndBlend, for the upper arm. Two of its rotations can be over half a turn apart, and it
// then goes by the front of the body, which is the longer way.
void BlendUpperArm(const ArmShape& shape, const Rows<Quatf>& incoming, const Rows<float>& weight,
                   const PoseView& pose);

}  // namespace sinew

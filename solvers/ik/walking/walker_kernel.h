// Bends an animated body to its planned footsteps, on lanes. The trunk leans and the hips twist,
// the pelvis sinks and heels rise until each leg can reach its foot, and each foot gets its goal.
//
// It keeps no state: the plan is smooth, and every choice here is a soft one.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "solvers/locomotion/foot_geometry.h"
#include "solvers/targets/target_kernel.h"

namespace sinew {

struct WalkerLegShape {
  // Each from the top of the skeleton.
  BonePath to_hip;
  BonePath to_knee;
  BonePath to_ankle;
  FootGeometry foot;
  Quatf flat;
  // A toe that stays on the floor as the heel rises: it turns about `toe_axis`, in the ankle's
  // space.
  std::optional<BoneIndex> toe;
  Quatf toe_rest;
  Vec3f toe_axis;
};

struct WalkerShape {
  BonePath to_pelvis;
  std::vector<BonePath> to_spine;  // The bones that turn back what the hips twist.
  std::vector<WalkerLegShape> legs;
  // The body's axes in character space, and a leg's length.
  Vec3f left;
  Vec3f up;
  Vec3f forward;
  float length = 0;
};

// These two hold a FootstepPlan, in the body's axes. Every lane must be finite.
struct WalkerBodyRows {
  Rows<float> weight;
  Rows<float> twist;
  Rows<Vec3f> lean;
  Rows<Vec3f> sway;
};

struct WalkerFootRows {
  Rows<float> weight;
  Rows<Vec3f> place;  // Its height is its lift.
  Rows<float> yaw;
  Rows<float> pitch;
  Rows<float> swung;  // Its progress through a swing, and 0 in a stance.
  Rows<float> knee_turn;
};

// It changes only the lanes that have weight. `translation` is the pelvis's, in `pose`.
void BendToFootsteps(const WalkerShape& shape, const WalkerBodyRows& body,
                     std::span<const WalkerFootRows> feet, const PoseView& pose,
                     Rows<Vec3f>& translation, std::span<TargetRows> goals);

}  // namespace sinew

// Bends an animated body to its planned footsteps, on lanes. The trunk leans and the hips twist,
// the pelvis sinks and heels rise until each leg can reach its foot, and each foot gets its goal.
//
// The pelvis sinks by the most that the last step needed, so in a steady gait it keeps its clip's
// own bob. When a step needs more, it follows with a bounded acceleration, and the foot gives way.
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
  Rows<float> rate;
  Rows<float> is_new;  // 1 where the feet have only now been placed.
};

// What a pelvis carries over, in character space.
struct SinkingState {
  using Scalar = float;
  enum Row : uint8_t { kPeak, kAge, kDrop, kSpeed };

  std::array<float, 4> rows =
      {};  // The most that the legs have needed, and the seconds since then.
};

struct WalkerFootRows {
  Rows<float> weight;
  Rows<Vec3f> place;  // Its height is its lift.
  Rows<float> yaw;
  Rows<float> pitch;
  Rows<float> swung;  // Its progress through a swing, and 0 in a stance.
  Rows<float> knee_turn;
};

struct WalkerTick {
  const WalkerBodyRows& body;
  std::span<const WalkerFootRows> feet;
  const Rows<float>& dt;
  const PoseView& pose;
  Rows<Vec3f>& translation;  // The pelvis's, in `pose`.
  Rows<SinkingState>& sinking;
  std::span<TargetRows> goals;
};

// It changes only the lanes that have weight.
void BendToFootsteps(const WalkerShape& shape, const WalkerTick& tick);

}  // namespace sinew

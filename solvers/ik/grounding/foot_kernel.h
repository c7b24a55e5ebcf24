// Where one foot goes, on lanes. PlaceFoot finds its place over the ground, the ground is probed
// there, and SettleFoot finds its height and its tilt.
#pragma once

#include <array>

#include "solvers/ik/grounding/grounding_shape.h"
#include "solvers/targets/target_kernel.h"

namespace sinew {

// The values of FootState::mode.
inline constexpr float kFootFresh = 0;  // Nothing else in the state means anything.
inline constexpr float kFootFree = 1;
inline constexpr float kFootHeld = 2;      // Planted, and keeping its shift.
inline constexpr float kFootReleased = 3;  // Still planted, but on its way back to its animation.

// What a foot carries over, in the character space of the tick before. `Holder` makes it a set of
// columns, or of pointers to their rows.
template <template <typename> typename Holder>
struct FootState {
  Holder<float> mode;
  Holder<Vec3f> heel;     // Its level place, shift included.
  Holder<Vec3f> support;  // With `normal`, the plane that the sole was to stand on.
  Holder<Vec3f> normal;
  Holder<float> rise;  // The support's height above the floor.
  Holder<float> lag;   // The foot's height above the support, apart from its animated lift.
  Holder<float> lag_speed;
  Holder<Vec3f> tilt;  // The sole's up.

  // As animated: the ankle, and the level way from it to the toe.
  Holder<Vec3f> ankle;
  Holder<Vec3f> to_toe;
  // How far it is from its animation, over the ground, and the shift that it swings toward.
  Holder<Vec3f> shift;
  Holder<Vec3f> shift_velocity;
  Holder<Vec3f> foothold;
  // How far this swing has gone, or -1 if its start was not seen; and how far the last one went.
  Holder<float> swung;
  Holder<float> stride;

  // Only with a lock: the foot's side as animated, and the turn that the lock added.
  Holder<Vec3f> side;
  Holder<float> yaw;
};

template <typename Value>
using RowsPointer = Rows<Value>*;
using FootMemory = FootState<RowsPointer>;

// The heel or the toe, and the ground under it.
struct SolePointRows {
  Rows<Vec3f> place;  // At height 0.
  Rows<Vec3f> move;   // From where it was on the tick before.
  Rows<float> lift;   // Above the lower of the two, as animated.
  // What was hit, where `found` says so.
  Rows<float> height;
  Rows<Vec3f> normal;
  LaneMask found;
};

// One foot, during one tick. A velocity is level, and relative to the ground under the foot.
struct FootRows {
  // From the character space of the tick before to this tick's, for what lies on the ground.
  TransformRows motion;

  // PlaceFoot sets these.
  Rows<float> floor;
  Rows<Vec3f> ankle;
  Rows<Quatf> rotation;
  std::array<SolePointRows, 2> sole;
  Rows<float> lift;        // Of the lower point above the floor, as animated.
  Rows<float> spare_lift;  // The part of that which it may lose, so that its knee folds less.
  Rows<float> top;         // The heights that its probes run between.
  Rows<float> bottom;
  Rows<float> pace;  // The root's speed.
  Rows<Vec3f> velocity;
  Rows<float> swing_left;    // The way still to go, if this swing is like the last; or below 0.
  Rows<float> acceleration;  // The most with which it rises and falls.
  Rows<Vec3f> last_support;
  Rows<Vec3f> last_normal;
  Rows<float> mode;
  LaneMask fresh;

  // Probing sets these, and may hold the foot back.
  LaneMask solid;     // The scene's ground is under it. A client's hit is only a plane.
  LaneMask stepping;  // It swings over steps, and `climb` is the speed at which it should rise.
  Rows<float> climb;
  Rows<float> dip;  // How far it can sink as it rolls over an edge.

  // SettleFoot sets these, and takes `ankle` and `rotation` on to the foot's goal.
  Rows<float> lag;
  Rows<float> rise;    // The support's, with the lag.
  Rows<float> pull;    // Of its target, from 0 to 1.
  LaneMask displaced;  // It is not simply as animated.

  // SinkBody sets this: how far the leg has pulled a trailing foot off the ground.
  Rows<float> lifted_off;
};

struct FootTick {
  const PoseView& pose;
  LaneMask lanes;
  LaneMask airborne;
  const Rows<float>& dt;
  const FootMemory& memory;
  FootRows& rows;
};

// `contact` is null for a foot that is planted while it is slow and low.
void PlaceFoot(const GroundedBody& body, const FootShape& foot, const Rows<float>* contact,
               const FootTick& tick);

// `target` may be null.
void SettleFoot(const GroundedBody& body, const FootShape& foot, const TargetRows* target,
                float target_weight, const FootTick& tick);

}  // namespace sinew

// Where feet go on the ground, and what the body does to let them, on lanes. Everything is in
// character space. A height is measured along the rig's up, and "flat" means across it.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "solvers/targets/target_kernel.h"

namespace sinew {

struct LockSettings {
  float max_speed = 0;
  float max_height = 0;
  float release_distance = 0;
  float release_angle = 0;  // In radians.
  float half_life_seconds = 0;
};

struct FootShape {
  // Each from the top of the skeleton. A foot may have no toe.
  BonePath to_hip;
  BonePath to_knee;
  BonePath to_ankle;
  BonePath to_toe;
  Vec3f side;        // Flat at rest, and across the way that it pitches; in the ankle's own space.
  Vec3f sole;        // In the same space.
  float length = 0;  // The leg's.
  float ankle_height = 0;  // Both above the sole.
  float toe_height = 0;
  float ray_up = 0;
  float ray_down = 0;
  float max_step = 0;
  std::optional<LockSettings> lock;
};

struct BodyShape {
  BonePath to_pelvis;
  Vec3f up;
  // A pose stands at height 0, unless it leaves the pelvis at rest and the rest pose stands
  // elsewhere, as the zero pose of a motion capture does.
  float rest_floor = 0;
  std::vector<Vec3f> rest_translations;  // Of `to_pelvis`.
  float max_slope = 0;                   // In radians, as is `max_tilt`.
  float half_life_seconds = 0;
  float tilt_share = 0;
  float max_tilt = 0;
  Vec3f pivot;  // Amid the feet at rest, at height 0.
};

// The values of FootMemory::mode.
inline constexpr float kFootFresh = 0;  // Nothing else in the memory means anything.
inline constexpr float kFootFree = 1;
inline constexpr float kFootLocked = 2;
inline constexpr float kFootSpent = 3;  // Still planted, but let go and on its way back.

// What a foot carries over, in the character space of the tick before. `Holder` makes it a set of
// columns, or of pointers to their rows.
template <template <typename> typename Holder>
struct FootState {
  Holder<float> mode;
  Holder<Vec3f> probe;    // Where the ground was probed.
  Holder<Vec3f> support;  // With `normal`, the plane that the sole was to stand on.
  Holder<Vec3f> normal;
  Holder<float> rise;  // The support's height above the floor.
  Holder<float> lag;   // What smoothing had not yet made up of that.
  Holder<Vec3f> tilt;  // The sole's up.

  // Only with a lock. As animated: the ankle, the flat way from it to the toe, and the foot's side.
  Holder<Vec3f> ankle;
  Holder<Vec3f> to_toe;
  Holder<Vec3f> side;
  // What the lock added.
  Holder<Vec3f> shift;
  Holder<float> yaw;
};

template <typename Value>
using RowsPointer = Rows<Value>*;
using FootMemory = FootState<RowsPointer>;

struct ProbeRows {
  Rows<Vec3f> place;  // At height 0.
  // What was hit, where `found` says so.
  Rows<float> height;
  Rows<Vec3f> normal;
  LaneMask found;
};

// One foot, during one tick.
struct FootRows {
  // From the character space of the tick before to this tick's, for what lies on the ground.
  TransformRows motion;

  // PlaceFoot sets these: the foot as animated and locked, and where to probe for it.
  Rows<float> floor;
  Rows<Vec3f> ankle;
  Rows<Quatf> rotation;
  Rows<Vec3f> to_toe;
  Rows<float> top;  // The heights that both probes run between.
  Rows<float> bottom;
  std::array<ProbeRows, 2> probes;  // Under the ankle and the toe.
  Rows<float> mode;

  // SettleFoot sets these, and takes `ankle` and `rotation` on to the foot's goal.
  Rows<float> rise;    // Smoothed.
  Rows<float> pull;    // Of its target, from 0 to 1.
  LaneMask displaced;  // It is not simply as animated.
};

struct FootTick {
  const PoseView& pose;
  LaneMask lanes;
  const Rows<float>& dt;
  const FootMemory& memory;
  FootRows& rows;
};

// `contact` is null for a foot that is planted while it is slow and low.
void PlaceFoot(const BodyShape& body, const FootShape& foot, const Rows<float>* contact,
               const FootTick& tick);

// After the probes have been answered. `target` may be null.
void SettleFoot(const BodyShape& body, const FootShape& foot, const TargetRows* target,
                float target_weight, const FootTick& tick);

struct BodyTick {
  const PoseView& pose;
  const Rows<float>& weight;
  std::span<const FootRows> feet;
  Rows<Vec3f>& translation;  // The pelvis's, in `pose`.
};

// Each returns where it moved the pelvis. This one turns it all the way, whatever the weight.
LaneMask TiltBody(const BodyShape& body, const BodyTick& tick);
LaneMask SinkBody(const BodyShape& body, std::span<const FootShape> feet, const BodyTick& tick,
                  Rows<float>& drop);

}  // namespace sinew

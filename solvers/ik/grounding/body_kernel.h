// What the body does over its feet, on lanes: it leaves the ground and lands, tilts, and sinks.
#pragma once

#include <span>

#include "solvers/ik/grounding/foot_kernel.h"

namespace sinew {

// The values of BodyState::mode.
inline constexpr float kBodyFresh = 0;  // Nothing else in the state means anything.
inline constexpr float kBodyGrounded = 1;
inline constexpr float kBodyAirborne = 2;

// What a body carries over. `Holder` is as for FootState.
template <template <typename> typename Holder>
struct BodyState {
  Holder<float> mode;
  Holder<float> usual_gap;  // How far the root has lately stood above the ground.
  Holder<float> unsteady;   // Seconds for which it must still hold its height, to have landed.
  Holder<float> climb;      // Its upward speed, as far as the pelvis has taken that up.
  Holder<float> bob;        // The pelvis's height as animated.
  Holder<float> bob_speed;
  Holder<float> drop;  // Of the pelvis.
  Holder<float> drop_speed;
  Holder<float> need;  // The drop that the feet asked for.
  // In this window of time and in the last: the most that they asked for, and minus the least that
  // they had room for. Then how much of this window has passed, from 0 to 1.
  Holder<float> peak;
  Holder<float> last_peak;
  Holder<float> fold;
  Holder<float> last_fold;
  Holder<float> window;
  Holder<Vec3f> slope;  // Only if it tilts: what it is tilted to.
  Holder<Vec3f> slope_speed;
};

using BodyMemory = BodyState<RowsPointer>;

// One leg, as animated under the tilted pelvis.
struct LegRows {
  Rows<Vec3f> hip;
  Rows<float> span;  // The farthest that its ankle may be from its hip.
  Rows<float> least_span;
  Rows<float> trails;  // From 0 to 1, as the foot falls behind in a walk.
};

struct BodyRows {
  // FindFlight sets these.
  LaneMask fresh;
  LaneMask airborne;
  LaneMask landing;
  // SinkBody sets this: the drop, times the weight.
  Rows<float> drop;
};

struct BodyTick {
  const PoseView& pose;
  LaneMask lanes;
  const Rows<float>& weight;
  const Rows<float>& dt;
  std::span<const FootShape> shapes;
  std::span<FootRows> feet;
  std::span<LegRows> legs;
  const BodyMemory& memory;
  BodyRows& rows;
  Rows<Vec3f>& translation;  // The pelvis's, in `pose`.
};

struct FlightInputs {
  const Rows<uint32_t>& airborne;  // The session says so.
  const Rows<uint32_t>& stood;     // Its root is stood on the ground.
  LaneMask on_steps;               // A foot is rising or falling over a step.
};

// After the feet have probed the ground, and before they settle.
void FindFlight(const GroundedBody& body, const FlightInputs& inputs, const BodyTick& tick);

// Each returns where it moved the pelvis. This one turns it all the way, whatever the weight.
LaneMask TiltBody(const GroundedBody& body, const BodyTick& tick);
// This one also brings each foot's goal within its leg's reach.
LaneMask SinkBody(const GroundedBody& body, const BodyTick& tick);

}  // namespace sinew

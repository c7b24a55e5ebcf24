// When a root has left the ground, and when it has landed, on lanes.
#if defined(SINEW_IK_GROUNDING_FLIGHT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_GROUNDING_FLIGHT_INL_H_
#undef SINEW_IK_GROUNDING_FLIGHT_INL_H_
#else
#define SINEW_IK_GROUNDING_FLIGHT_INL_H_
#endif

#include "solvers/ik/grounding/body_kernel.h"
#include "solvers/ik/grounding/grounding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// Lengths are parts of a leg's length, and times are seconds.

// A root has jumped once it is this much farther off the ground than usual, and is rising more
// steeply than any stairs or, away from steps, as fast as a jump does.
constexpr float kJumpGap = 0.08F;
constexpr float kJumpGrade = 1.5F;
constexpr float kSlowestClimb = 0.2F;
constexpr float kJumpSpeed = 1.4F;
// This much farther off than usual, it has left the ground however it got there.
constexpr float kFallGap = 0.38F;
// So has one that is off by this part of `ray_down`.
constexpr float kHoverShare = 2.0F / 3;
constexpr float kUsualGapHalfLife = 0.3F;
// A root has landed when it is as near the ground as usual, or has held its height for a while.
constexpr float kLandingGap = 0.02F;
constexpr float kSteadySeconds = 0.12F;
constexpr float kSteadyAcceleration = 1.5F;

// The root's upward speed, over the ground that the first foot is on.
SINEW_INLINE Float ClimbOf(const GroundedBody& body, const BodyTick& tick, Slice slice) {
  const Float fall = Dot(Load(tick.feet.front().motion.translation, slice), Splat(body.up));
  return Select(Load(tick.rows.fresh, slice), 0.0F, -fall * RateOf(Load(tick.dt, slice)));
}

// The root's height over the highest of the planes that the feet found.
SINEW_OUTLINE Float GapUnderRoot(const GroundedBody& body, const BodyTick& tick, Slice slice) {
  Float ground = -1e30F;
  for (const FootRows& foot : tick.feet) {
    for (const SolePointRows& point : foot.sole) {
      const Float height = Load(point.height, slice) -
                           RiseAlong(body, Load(point.normal, slice), Load(point.place, slice));
      ground = Select(Load(point.found, slice), Max(ground, height), ground);
    }
  }
  return Min(Load(tick.feet.front().floor, slice), 0.0F) - ground;
}

SINEW_OUTLINE void FindFlightLanes(const GroundedBody& body, const FlightInputs& inputs,
                                   const BodyTick& tick) {
  const BodyMemory& memory = tick.memory;
  const float length = tick.shapes.front().length;
  tick.rows.fresh = tick.feet.front().fresh;
  tick.rows.airborne = tick.rows.landing = {};
  for (const Slice slice : kSlices) {
    const Float mode = Load(*memory.mode, slice);
    tick.rows.fresh |= ToLanes(mode == kBodyFresh, slice);
    const Mask fresh = Load(tick.rows.fresh, slice);
    const Float dt = Load(tick.dt, slice);
    const Float pace = Load(tick.feet.front().pace, slice);
    const Float climb = ClimbOf(body, tick, slice);
    const Float gap = GapUnderRoot(body, tick, slice);
    const Float hover = kHoverShare * tick.shapes.front().ray_down;
    const Float usual = Select(fresh, Clamp(gap, 0.0F, hover), Load(*memory.usual_gap, slice));
    const Float clearance = gap - usual;

    const Mask leaps = (climb > pace * kJumpGrade + kSlowestClimb * length) |
                       ((climb > kJumpSpeed * length) & !Load(inputs.on_steps, slice));
    const Mask leaves = (leaps & (clearance > kJumpGap * length)) | (clearance > kFallGap * length);

    const Mask flew = (mode == kBodyAirborne) & !fresh;
    const Mask steady =
        (Abs(climb - Load(*memory.climb, slice)) <= dt * (kSteadyAcceleration * length)) &
        (Abs(climb) <= pace * 0.75F + 0.05F * length);
    const Float wait = Select(fresh, 0.0F, Load(*memory.unsteady, slice));
    const Float unsteady =
        Select(steady | (dt == 0.0F), Max(wait - dt, 0.0F), Select(flew, kSteadySeconds, wait));
    const Mask lands = (clearance < kLandingGap * length) | (unsteady == 0.0F);

    const Mask off_ground = Select(flew, !lands, leaves) | (gap > hover);
    const Mask airborne = HasAny(inputs.airborne, 1, slice) | (gap > 1e29F) |
                          (off_ground & !HasAny(inputs.stood, 1, slice));
    const Mask landing = flew & !airborne;
    const Float stands_at = Clamp(gap, 0.0F, hover);
    const Float drift = (usual - stands_at) * LeftAfter(dt, kUsualGapHalfLife);
    const Float new_usual =
        Select(landing | (Abs(drift) < kNegligible * length), stands_at, stands_at + drift);

    const Mask lanes = Load(tick.lanes, slice);
    StoreIn(lanes, Select(airborne, kBodyAirborne, kBodyGrounded), *memory.mode, slice);
    StoreIn(lanes, Select(airborne, Select(fresh, 0.0F, usual), new_usual), *memory.usual_gap,
            slice);
    StoreIn(lanes, Select(airborne, Select(flew | fresh, unsteady, kSteadySeconds), 0.0F),
            *memory.unsteady, slice);
    tick.rows.airborne |= ToLanes(airborne, slice);
    tick.rows.landing |= ToLanes(landing, slice);
  }
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

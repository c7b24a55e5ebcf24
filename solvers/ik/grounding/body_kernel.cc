#include "solvers/ik/grounding/body_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/grounding/body_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/grounding/grounding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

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

// Unless the animation straightens a leg more, the pelvis sinks to keep its knee bent by 30
// degrees, and the foot gives way to keep it bent by 16.
constexpr float kEasySpan = 0.965F;
constexpr float kLongestSpan = 0.99F;
// A root at this pace walks, and one at half of it only shuffles or trembles.
constexpr float kWalkingPace = 0.5F;
// In a walk over ground this uneven, even a knee that is animated straight keeps that bend, since
// near straight it would turn a small change of height into a snap.
constexpr float kUnevenRise = 0.2F;
// A foot that trails by more than this is about to leave the ground, and gives way sooner.
constexpr float kTrailing = 0.25F;
constexpr float kFullyTrailing = 0.4F;
// A swinging foot that is raised toward the pelvis gains no more than this part of its spare lift.
constexpr float kRaisingShare = 0.6F;
// The pelvis stays this far above an ankle that is straight below its hip, and less far above one
// that is aside, or that the animation folds up. To do so it may rise above its animation.
constexpr float kFoldedHeight = 0.46F;
constexpr float kFoldedGrade = 0.6F;
constexpr float kExtraFold = 0.12F;
constexpr float kMostRaised = 0.25F;
// If it fails to, the foot gives way, since a leg that is folded flat has no side to bend to.
constexpr float kShortestSpan = 0.2F;
// The pelvis holds its lowest for a window of time that covers one step of a gait.
constexpr float kWindowTravel = 1.3F;
constexpr float kShortestWindow = 0.5F;
constexpr float kLongestWindow = 1.2F;
// There is nothing to hold for while the root is still, or the feet are where they were animated.
constexpr float kIdleWindow = 0.08F;
constexpr float kStillPace = 0.05F;
constexpr float kUndisplaced = 0.01F;
// The most by which the pelvis accelerates, up or down: about 1.4 g in a walk.
constexpr float kPelvisAcceleration = 10;
constexpr float kPelvisAccelerationPerPace = 4;
constexpr float kMostPelvisAcceleration = 30;
// It makes up what a planted foot lacks at this rate, and a slight lack at once.
constexpr float kSlightLack = 0.002F;
constexpr float kUrgentRate = 20;

// The root's upward speed, over the ground that the first foot is on.
SINEW_INLINE Float ClimbOf(const BodyShape& body, const BodyTick& tick, Slice slice) {
  const Float fall = Dot(Load(tick.feet.front().motion.translation, slice), Splat(body.up));
  return Select(Load(tick.rows.fresh, slice), 0.0F, -fall * RateOf(Load(tick.dt, slice)));
}

// The root's height over the highest of the planes that the feet found.
SINEW_OUTLINE Float GapUnderRoot(const BodyShape& body, const BodyTick& tick, Slice slice) {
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

void FindFlightLanes(const BodyShape& body, const FlightInputs& inputs, const BodyTick& tick) {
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

// How the ground under the feet rises along the level, by least squares. Feet in a line give the
// slope along that line.
SINEW_INLINE Vec3 FitSlope(const BodyShape& body, std::span<const FootRows> feet, Slice slice) {
  Float total = 1e-20F;
  Vec3 centre = NoVector();
  Float mean_rise = 0.0F;
  for (const FootRows& foot : feet) {
    const Float say = 1.0F - Load(foot.pull, slice);
    total = total + say;
    centre = centre + Load(foot.sole[kHeel].place, slice) * say;
    mean_rise = mean_rise + Load(foot.rise, slice) * say;
  }
  const Vec3 u = AnyPerpendicular(Splat(body.up));
  const Vec3 v = Cross(Splat(body.up), u);
  Float uu = 0.0F;
  Float uv = 0.0F;
  Float vv = 0.0F;
  Float u_rise = 0.0F;
  Float v_rise = 0.0F;
  for (const FootRows& foot : feet) {
    const Float say = 1.0F - Load(foot.pull, slice);
    const Vec3 offset = Load(foot.sole[kHeel].place, slice) - centre * (1.0F / total);
    const Float along_u = Dot(offset, u);
    const Float along_v = Dot(offset, v);
    const Float rise = Load(foot.rise, slice) - mean_rise / total;
    uu = uu + say * along_u * along_u;
    uv = uv + say * along_u * along_v;
    vv = vv + say * along_v * along_v;
    u_rise = u_rise + say * along_u * rise;
    v_rise = v_rise + say * along_v * rise;
  }
  const Float unit = 1.0F / Max(uu + vv, 1e-30F);
  uu = uu * unit + 1e-4F;
  vv = vv * unit + 1e-4F;
  uv = uv * unit;
  return (u * (vv * u_rise - uv * v_rise) + v * (uu * v_rise - uv * u_rise)) *
         (unit / (uu * vv - uv * uv));
}

// The body's springs are critically damped, and stepped by implicit Euler, which is stable at any
// rate. This gives the speed at which one that is `behind` its goal goes for this tick.
template <typename Value>
SINEW_INLINE Value SpringSpeed(const BodyShape& body, const Value& behind, const Value& speed,
                               const Float& dt) {
  const float frequency = 1 / std::max(body.half_life_seconds, 1e-4F);
  const Float damping = 1.0F + dt * frequency;
  return (speed + behind * (dt * (frequency * frequency))) * (1.0F / (damping * damping));
}

// Feet take a step faster than a body should pitch.
SINEW_INLINE Vec3 EaseSlope(const BodyShape& body, const Vec3& wanted, const BodyTick& tick,
                            Slice slice) {
  if (body.half_life_seconds == 0) return wanted;
  const FootRows& foot = tick.feet.front();
  const Float dt = Load(tick.dt, slice);
  const Vec3 last = Level(body, CarryVector(foot, *tick.memory.slope, slice));
  const Vec3 speed = SpringSpeed(
      body, wanted - last, Level(body, CarryVector(foot, *tick.memory.slope_speed, slice)), dt);
  const Mask rests = Load(tick.rows.fresh, slice) |
                     (Length(wanted - last) + Length(speed) * body.half_life_seconds < kNegligible);
  const Vec3 slope = Select(rests, wanted, last + speed * dt);
  StoreIn(Load(tick.lanes, slice), slope, *tick.memory.slope, slice);
  StoreIn(Load(tick.lanes, slice), Select(rests, NoVector(), speed), *tick.memory.slope_speed,
          slice);
  return slope;
}

SINEW_OUTLINE void MovePelvis(const BodyShape& body, const BodyTick& tick, const Vec3& by,
                              const Mask& lanes, Slice slice) {
  const BoneSpan above = BoneSpan(body.to_pelvis).first(body.to_pelvis.size() - 1);
  const Vec3 local = VectorInto({tick.pose, slice}, above, by * Load(tick.weight, slice));
  StoreIn(lanes, Load(tick.translation, slice) + local, tick.translation, slice);
}

LaneMask TiltBodyLanes(const BodyShape& body, const BodyTick& tick) {
  LaneMask moved;
  const BoneSpan above = BoneSpan(body.to_pelvis).first(body.to_pelvis.size() - 1);
  for (const Slice slice : kSlices) {
    const Pose pose = {tick.pose, slice};
    const Vec3 up = Splat(body.up);
    const Vec3 slope = EaseSlope(body, FitSlope(body, tick.feet, slice), tick, slice);
    const Mask lanes = (Load(tick.weight, slice) > 0.0F) & (Length(slope) > kNegligible);
    const Float angle = Min(Atan2(Length(slope), 1.0F) * body.tilt_share, body.max_tilt);
    const Quat tilt = AboutAxis(UnitOr(Cross(slope, up), up), angle);

    const Vec3 arm = PlaceOf(pose, body.to_pelvis) - Splat(body.pivot) -
                     up * Load(tick.feet.front().floor, slice);
    const Quat turned = RotationInto(pose, above, tilt * EndRotation(pose, body.to_pelvis));
    StoreIn(lanes, Normalized(turned), tick.pose.rotation(body.to_pelvis.back()), slice);
    MovePelvis(body, tick, Turned(tilt, arm) - arm, lanes, slice);
    moved |= ToLanes(lanes, slice);
  }
  return moved;
}

// How far the hip must come down for a leg to reach its goal with `span`; below 0 it may rise. It
// fades to 0 for a goal too far aside to be reached from any height.
SINEW_OUTLINE Float DropToReach(const BodyShape& body, const FootShape& foot, const Vec3& to_hip,
                                const Float& span) {
  const Float aside = Length(Level(body, to_hip));
  const Float drop = Dot(to_hip, Splat(body.up)) - Sqrt(Max((span - aside) * (span + aside), 0.0F));
  return Select(Abs(drop) > span * 1e-6F,
                Min(drop, Max(span, foot.ray_down)) * Clamp(3.0F - 2.0F * aside / span, 0.0F, 1.0F),
                0.0F);
}

// The drops that the feet ask for, from the most pressing to the least.
struct Needs {
  Float targets;  // To reach their targets.
  Float planted;  // For the planted ones to stay on the ground.
  Float easy;     // For every knee to keep some bend.
  Float room;     // The most at which no leg is folded too far.
  Mask displaced;
};

SINEW_OUTLINE Needs AskFeet(const BodyShape& body, const Float& raised, const BodyTick& tick,
                            Slice slice) {
  const Pose pose = {tick.pose, slice};
  const Vec3 up = Splat(body.up);
  const Mask grounded = !Load(tick.rows.airborne, slice);
  const float length = tick.shapes.front().length;
  const Float pace = Load(tick.feet.front().pace, slice) / length;
  const Float walking = Clamp(pace * (2 / kWalkingPace) - 1.0F, 0.0F, 1.0F);
  const Vec3 backward =
      UnitOr(Level(body, Load(tick.feet.front().motion.translation, slice)), NoVector());
  Needs needs = {0.0F, -length, 0.0F, length, NoLanes()};
  for (size_t i = 0; i < tick.feet.size(); ++i) {
    const FootShape& shape = tick.shapes[i];
    const FootRows& foot = tick.feet[i];
    const Vec3 hip = PlaceOf(pose, shape.to_hip);
    const Vec3 knee = PlaceOf(pose, shape.to_knee);
    const Vec3 ankle = PlaceOf(pose, shape.to_ankle);
    const Float reach = Length(knee - hip) + Length(ankle - knee);
    const Float pull = Load(foot.pull, slice);
    const Float animated = Length(ankle - hip);
    const Float uneven = walking * Min(Abs(Load(foot.rise, slice)) / (kUnevenRise * reach), 1.0F);
    const Float own_span =
        Select(pull > 0.0F, reach, Lerp(animated, Min(animated, reach * kEasySpan), uneven));
    const Vec3 goal = Load(foot.ankle, slice);
    const Float trails =
        Clamp((Dot(goal - hip, backward) / reach - kTrailing) * (1 / (kFullyTrailing - kTrailing)),
              0.0F, 1.0F);
    const Float longest = Max(own_span, reach * kLongestSpan);
    const Float easy_span = Max(own_span, reach * kEasySpan);
    Store(hip, tick.legs[i].hip, slice);
    Store(Min(own_span, reach * kShortestSpan), tick.legs[i].least_span, slice);
    Store(Select(grounded, trails * walking, 0.0F), tick.legs[i].trails, slice);
    const Float trailing_span = Clamp(animated, easy_span, longest);
    Store(Lerp(longest, trailing_span, trails * walking), tick.legs[i].span, slice);

    const Mask planted = grounded & (Load(foot.mode, slice) >= kFootHeld);
    const Float hovers = Select(planted & (pull == 0.0F), Max(Load(foot.lag, slice), 0.0F), 0.0F);
    const Vec3 to_hip = hip + up * (raised + hovers) - goal;
    const Mask displaced = Load(foot.displaced, slice);
    const Float least = Select(displaced, DropToReach(body, shape, to_hip, longest), -length);
    // A foot that is high in its swing can give way.
    const Float easy = DropToReach(body, shape, to_hip, easy_span) - Load(foot.spare_lift, slice);
    needs.targets = Max(needs.targets, least * pull);
    needs.planted = Max(needs.planted, Select(planted, least, -length));
    needs.easy = Max(needs.easy, Select(displaced & grounded, easy, 0.0F));
    const Float folded = Min(reach * kFoldedHeight - Length(Level(body, to_hip)) * kFoldedGrade,
                             Dot(hip - ankle, up) - reach * kExtraFold);
    const Float room = Dot(to_hip, up) + Load(foot.spare_lift, slice) - folded;
    needs.room = Min(needs.room, Select(displaced & grounded & (pull == 0.0F), room, length));
    const Float off = Abs(Load(foot.rise, slice)) + Length(Level(body, goal - ankle));
    needs.displaced = needs.displaced | (off > kUndisplaced * shape.length);
  }
  // In a walk the lower foot gives way before the upper leg folds, since one of them soon steps.
  needs.planted = Lerp(needs.planted, Min(needs.planted, needs.room), walking);
  needs.easy = Max(needs.easy, needs.targets);
  return needs;
}

// The drop that suits the last step or two: the most that the feet have asked for, as far as they
// have all had room for it. A pelvis that rose again between steps would bob, and be late for the
// next. Each sliding extreme is kept as two windows.
SINEW_OUTLINE Float HoldDrop(const Needs& needs, const BodyTick& tick, Slice slice) {
  const BodyMemory& memory = tick.memory;
  const float length = tick.shapes.front().length;
  const Float pace = Load(tick.feet.front().pace, slice) / length;
  const Float seconds =
      Select(needs.displaced & (pace > kStillPace),
             Clamp(kWindowTravel / pace, kShortestWindow, kLongestWindow), kIdleWindow);
  const Float window = Load(*memory.window, slice) + Load(tick.dt, slice) / seconds;
  const Mask restarts = Load(tick.rows.fresh | tick.rows.airborne, slice) | (window >= 2.0F);
  const Mask turns = window >= 1.0F;
  const Mask lanes = Load(tick.lanes, slice);
  StoreIn(lanes, Select(restarts, 0.0F, Select(turns, window - 1.0F, window)), *memory.window,
          slice);

  const auto most = [&](const Float& now, Rows<float>& in_window, Rows<float>& in_last) {
    const Float so_far = Load(in_window, slice);
    const Float current = Select(restarts | turns, now, Max(so_far, now));
    const Float last = Select(restarts, now, Select(turns, so_far, Load(in_last, slice)));
    StoreIn(lanes, current, in_window, slice);
    StoreIn(lanes, last, in_last, slice);
    return Max(current, last);
  };
  const Float peak = most(needs.easy, *memory.peak, *memory.last_peak);
  const Float room = -most(-needs.room, *memory.fold, *memory.last_fold);
  return Max(Min(peak, Max(room, -kMostRaised * length)), needs.planted);
}

// By how much the animation's own bob speeds the pelvis upward on this tick, up to `most`. The rest
// of a sudden change is counted on the ticks that follow.
SINEW_OUTLINE Float BobChange(const BodyShape& body, const Float& most, const BodyTick& tick,
                              Slice slice) {
  const BodyMemory& memory = tick.memory;
  const Mask fresh = Load(tick.rows.fresh, slice);
  const Float height = Dot(PlaceOf({tick.pose, slice}, body.to_pelvis), Splat(body.up));
  const Float speed = (height - Load(*memory.bob, slice)) * RateOf(Load(tick.dt, slice));
  const Float last_speed = Load(*memory.bob_speed, slice);
  const Float change = Clamp(speed - last_speed, -most, most);
  const Mask lanes = Load(tick.lanes, slice);
  StoreIn(lanes, height, *memory.bob, slice);
  StoreIn(lanes, Select(fresh, 0.0F, last_speed + change), *memory.bob_speed, slice);
  return change;
}

// The pelvis has inertia in the world. It goes to the held drop on a spring, and faster if a
// planted foot would else leave the ground, but never with more than a bounded acceleration. That
// bound also takes the corners off the root's own path. The animation's bob counts toward it, so
// grounding never makes a clip's worst jolt worse.
SINEW_OUTLINE Float EaseDrop(const BodyShape& body, const Needs& needs, const BodyTick& tick,
                             Slice slice) {
  const BodyMemory& memory = tick.memory;
  const float length = tick.shapes.front().length;
  const Float dt = Load(tick.dt, slice);
  const Float rate = RateOf(dt);
  const Mask fresh = Load(tick.rows.fresh, slice);
  const Mask rides = Load(tick.rows.airborne | tick.rows.landing, slice);
  const Float pace = Load(tick.feet.front().pace, slice);
  const Float change = dt * Min(kPelvisAcceleration * length + pace * kPelvisAccelerationPerPace,
                                kMostPelvisAcceleration * length);
  const Float held = HoldDrop(needs, tick, slice);

  const Float root_climb = ClimbOf(body, tick, slice);
  const Float last_climb = Select(rides, root_climb, Load(*memory.climb, slice));
  const Float climb = Clamp(root_climb, last_climb - change, last_climb + change);
  const Float last_drop = Load(*memory.drop, slice);
  const Float last_speed = Load(*memory.drop_speed, slice);

  const Float sprung = SpringSpeed(body, held - last_drop, last_speed, dt);
  const Float coasted = last_drop + (root_climb - climb) * dt;
  const Float lacking = needs.planted - coasted;
  const Float urged =
      Max(sprung, Max(lacking * Min(rate, kUrgentRate), Min(lacking, kSlightLack * length) * rate));
  const Float coasting = last_speed + (climb - last_climb);
  const Float bob = BobChange(body, change, tick, slice);
  Float speed =
      Clamp(urged, coasting - change + Max(bob, 0.0F), coasting + change + Min(bob, 0.0F));
  // While no time passes, a pose that is edited takes the pelvis straight along.
  Float drop = Select(rate > 0.0F, coasted + speed * dt,
                      last_drop + (needs.easy - Load(*memory.need, slice)));
  drop = Clamp(drop, -length, Max(held, 0.0F) + length);
  const Mask rests =
      fresh | (Abs(drop - held) + Abs(speed) * body.half_life_seconds < kNegligible * length);
  drop = Select(rests, held, drop);
  drop = Select(needs.targets > 0.0F, Max(drop, needs.targets), drop);
  speed = Select(rests, 0.0F, speed);

  const Mask lanes = Load(tick.lanes, slice);
  StoreIn(
      lanes & (fresh | (rate > 0.0F)),
      Select(fresh, 0.0F, Select(Load(tick.rows.landing, slice), Clamp(climb, 0.0F, pace), climb)),
      *memory.climb, slice);
  StoreIn(lanes, drop, *memory.drop, slice);
  StoreIn(lanes, speed, *memory.drop_speed, slice);
  StoreIn(lanes, needs.easy, *memory.need, slice);
  return drop;
}

// `value`, but never more than `most` in size, and with no corner on the way.
SINEW_INLINE Float Saturate(const Float& value, const Float& most) {
  const Float ratio = value / Max(most, 1e-20F);
  const Float square = Min(ratio * ratio, 1e12F);
  return Clamp(value / Sqrt(Sqrt(1.0F + square * square)), -most, most);
}

// A foot that is high in its swing need not follow the ground. It stays with the pelvis as it was
// animated, as far as its spare lift allows. A foot that is out of reach gives way, upward if it
// can, since that keeps it out of the ground and does not slide.
SINEW_OUTLINE void FitGoal(const BodyShape& body, const Float& drop, const LegRows& leg,
                           FootRows& foot, Slice slice) {
  const Vec3 up = Splat(body.up);
  const Vec3 hip = Load(leg.hip, slice) - up * drop;
  const Float span = Load(leg.span, slice);
  Vec3 to_hip = hip - Load(foot.ankle, slice);
  const Float apart = Load(foot.rise, slice) + drop;
  const Float lowered =
      Saturate(apart, Load(foot.spare_lift, slice) * Select(apart > 0.0F, 1.0F, kRaisingShare));
  to_hip = to_hip + up * lowered;

  const Float excess = Max(Length(to_hip) - span, 0.0F);
  const Float aside = Length(Level(body, to_hip));
  const Float height = Dot(to_hip, up) - Sqrt(Max((span - aside) * (span + aside), 0.0F));
  const Float lifted = Clamp(height, 0.0F, 2.0F * excess);
  to_hip = to_hip - up * lifted;
  const Float distance = Max(Length(to_hip), 1e-20F);
  const Float fitted = Clamp(distance, Load(leg.least_span, slice), span);
  to_hip = to_hip * (fitted / distance);
  const Mask changes = (Abs(lowered) + excess + Abs(fitted - distance) > span * 1e-6F) &
                       (Load(foot.pull, slice) == 0.0F);
  StoreIn(changes, hip - to_hip, foot.ankle, slice);
  Store(Select(changes & (Load(leg.trails, slice) > 0.0F), lifted, 0.0F), foot.lifted_off, slice);
}

LaneMask SinkBodyLanes(const BodyShape& body, const BodyTick& tick) {
  LaneMask moved;
  for (const Slice slice : kSlices) {
    // A pose whose floor is not at height 0 goes as far toward it as the ground asks.
    const Float to_zero = -Load(tick.feet.front().floor, slice);
    Float raised = Max(to_zero, 0.0F);
    for (const FootRows& foot : tick.feet) raised = Min(raised, Load(foot.rise, slice));
    raised = Max(raised, Min(to_zero, 0.0F));

    const Needs needs = AskFeet(body, raised, tick, slice);
    const Float drop =
        (body.half_life_seconds > 0 ? EaseDrop(body, needs, tick, slice) : needs.easy) - raised;
    for (size_t i = 0; i < tick.feet.size(); ++i) {
      FitGoal(body, drop, tick.legs[i], tick.feet[i], slice);
    }
    const Float weight = Load(tick.weight, slice);
    const Mask lanes = (weight > 0.0F) & !(drop == 0.0F);
    MovePelvis(body, tick, Splat(body.up) * -drop, lanes, slice);
    Store(Select(lanes, drop * weight, 0.0F), tick.rows.drop, slice);
    moved |= ToLanes(lanes, slice);
  }
  return moved;
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(FindFlight, 3);
SINEW_EXPORT_KERNEL(TiltBody, 2);
SINEW_EXPORT_KERNEL(SinkBody, 2);

}  // namespace sinew
#endif

// How far the pelvis sinks, on lanes: what the feet need, the drop that suits the last step or two,
// and the easing toward that drop.
#if defined(SINEW_IK_GROUNDING_PELVIS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_GROUNDING_PELVIS_INL_H_
#undef SINEW_IK_GROUNDING_PELVIS_INL_H_
#else
#define SINEW_IK_GROUNDING_PELVIS_INL_H_
#endif

#include "solvers/ik/grounding/flight-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// Lengths are parts of a leg's length, and times are seconds.

// A time, or the time in which the root travels so far, if that is shorter.
struct Lag {
  float seconds;
  float travel;
};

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
// Its knee bends again as it rises by the difference of those two spans, and no sooner.
constexpr float kLiftOff = kLongestSpan - kEasySpan;
// The pelvis stays this far above an ankle that is straight below its hip, and less far above one
// that is aside, or that the animation folds up. To do so it may rise above its animation.
constexpr float kFoldedHeight = 0.46F;
constexpr float kFoldedGrade = 0.6F;
constexpr float kExtraFold = 0.12F;
constexpr float kMostRaised = 0.25F;
// If it fails to, the foot gives way, since a leg that is folded flat has no side to bend to. A
// thigh and a shin of unequal lengths are flat sooner, and keep this much more than that span.
constexpr float kShortestSpan = 0.2F;
constexpr float kFoldMargin = 0.03F;
// A walk's planted foot pulls the pelvis no more than this below what the last steps had room for.
constexpr float kRoomOverrun = 0.03F;
// The pelvis holds its lowest for a window of time that covers one step of a gait.
constexpr float kWindowTravel = 1.3F;
constexpr float kShortestWindow = 0.5F;
constexpr float kLongestWindow = 1.2F;
// It lags in following a need below that lowest. A need peaks sharply as a foot lands, and how much
// of the peak a tick sees depends on the tick rate.
constexpr Lag kDeepeningLag = {.seconds = 0.1F, .travel = 0.2F};
// There is nothing to hold for while the root is still, or the feet are where they were animated.
constexpr float kIdleWindow = 0.08F;
constexpr float kStillPace = 0.05F;
constexpr float kUndisplaced = 0.01F;
// The most by which the pelvis accelerates, up or down: about 1.4 g in a walk.
constexpr float kPelvisAcceleration = 10;
constexpr float kPelvisAccelerationPerPace = 4;
constexpr float kMostPelvisAcceleration = 60;
// It lags in taking up a change in the root's climb, which smooths the ripple of a flight of
// stairs.
constexpr Lag kClimbLag = {.seconds = 0.05F, .travel = 0.1F};
// It makes up what a planted foot lacks in this time, and at no less than this speed.
constexpr float kUrgentSeconds = 0.05F;
constexpr float kUrgentSpeed = 0.12F;

// The body's springs are critically damped, and stepped by implicit Euler, which is stable at any
// rate. This gives the speed at which one that is `behind` its goal goes for this tick.
template <typename Value>
SINEW_INLINE Value SpringSpeed(const GroundedBody& body, const Value& behind, const Value& speed,
                               const Float& dt) {
  const float frequency = 1 / std::max(body.half_life_seconds, 1e-4F);
  const Float damping = 1.0F + dt * frequency;
  return (speed + behind * (dt * (frequency * frequency))) * (1.0F / (damping * damping));
}

// From 0 to 1, as the root's pace rises to a walk's.
SINEW_OUTLINE Float WalkingShare(const BodyTick& tick, Slice slice) {
  const Float pace = Load(tick.feet.front().pace, slice) / tick.shapes.front().length;
  return Clamp(pace * (2 / kWalkingPace) - 1.0F, 0.0F, 1.0F);
}

// The part of a gap that a follower leaves after this tick. It is as late at any tick rate, and not
// late at all unless the root walks.
SINEW_OUTLINE Float LeftByLag(const Lag& lag, const BodyTick& tick, Slice slice) {
  const Float pace = Load(tick.feet.front().pace, slice) / tick.shapes.front().length;
  const Float late = WalkingShare(tick, slice) * Min(lag.travel / Max(pace, 1e-20F), lag.seconds);
  return late / Max(late + Load(tick.dt, slice), 1e-20F);
}

// Whether a biped's other foot has landed ahead of `foot`, and can take the body's weight.
SINEW_INLINE Mask IsRelieved(std::span<const FootRows> feet, size_t foot, const Vec3& backward,
                             Slice slice) {
  if (feet.size() != 2) return NoLanes();
  const FootRows& other = feet[1 - foot];
  return (Load(other.mode, slice) >= kFootHeld) &
         (Dot(Load(feet[foot].ankle, slice) - Load(other.ankle, slice), backward) > 0.0F);
}

// How far the hip must come down for a leg to reach its goal with `span`; below 0 it may rise. It
// fades to 0 for a goal too far aside to be reached from any height.
SINEW_OUTLINE Float DropToReach(const GroundedBody& body, const FootShape& foot, const Vec3& to_hip,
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

SINEW_OUTLINE Needs AskFeet(const GroundedBody& body, const Float& raised, const BodyTick& tick,
                            Slice slice) {
  const Pose pose = {tick.pose, slice};
  const Vec3 up = Splat(body.up);
  const Mask grounded = !Load(tick.rows.airborne, slice);
  const float length = tick.shapes.front().length;
  const Float walking = WalkingShare(tick, slice);
  const Vec3 backward =
      UnitOr(Level(body, Load(tick.feet.front().motion.translation, slice)), NoVector());
  Needs needs = {0.0F, -length, 0.0F, length, NoLanes()};
  for (size_t i = 0; i < tick.feet.size(); ++i) {
    const FootShape& shape = tick.shapes[i];
    const FootRows& foot = tick.feet[i];
    const Vec3 hip = PlaceOf(pose, shape.to_hip);
    const Vec3 knee = PlaceOf(pose, shape.to_knee);
    const Vec3 ankle = PlaceOf(pose, shape.to_ankle);
    const Float thigh = Length(knee - hip);
    const Float shin = Length(ankle - knee);
    const Float reach = thigh + shin;
    const Float pull = Load(foot.pull, slice);
    const Float animated = Length(ankle - hip);
    const Float uneven = walking * Min(Abs(Load(foot.rise, slice)) / (kUnevenRise * reach), 1.0F);
    const Float own_span =
        Select(pull > 0.0F, reach, Lerp(animated, Min(animated, reach * kEasySpan), uneven));
    const Vec3 goal = Load(foot.ankle, slice);
    const Float trails = walking * Clamp((Dot(goal - hip, backward) / reach - kTrailing) *
                                             (1 / (kFullyTrailing - kTrailing)),
                                         0.0F, 1.0F);
    const Float longest = Max(own_span, reach * kLongestSpan);
    const Float easy_span = Max(own_span, reach * kEasySpan);
    Store(hip, tick.legs[i].hip, slice);
    const Float shortest = Max(reach * kShortestSpan, Abs(thigh - shin) + reach * kFoldMargin);
    Store(Min(own_span, shortest), tick.legs[i].least_span, slice);
    const Mask planted = grounded & (Load(foot.mode, slice) >= kFootHeld);
    const Mask relieved = IsRelieved(tick.feet, i, backward, slice);
    // While a foot bears the body alone, the pelvis sinks for it, and it does not push off.
    const Mask alone = tick.feet.size() == 2 ? planted & !relieved : NoLanes();
    const Float trailing_span = Lerp(longest, Clamp(animated, easy_span, longest), trails);
    const Float off_ground = (Load(foot.lag, slice) + Load(foot.lift, slice)) / (kLiftOff * reach);
    Store(Select(grounded & !alone, trails, 0.0F), tick.legs[i].trails, slice);
    Store(Lerp(longest, trailing_span, Clamp(off_ground, 0.0F, 1.0F)), tick.legs[i].span, slice);

    const Float hovers = Select(planted & (pull == 0.0F), Max(Load(foot.lag, slice), 0.0F), 0.0F);
    const Vec3 to_hip = hip + up * (raised + hovers) - goal;
    const Mask displaced = Load(foot.displaced, slice);
    const Float wanted = Select(alone & (pull == 0.0F), trailing_span, longest);
    const Float least = Select(displaced, DropToReach(body, shape, to_hip, wanted), -length);
    // A foot that is high in its swing can give way.
    const Float easy = DropToReach(body, shape, to_hip, easy_span) - Load(foot.spare_lift, slice);
    needs.targets = Max(needs.targets, least * pull);
    // A foot that trails pushes off early, rather than pull the body into a crouch.
    const Float bears = Select(relieved, 1.0F - trails, 1.0F);
    needs.planted = Max(needs.planted, Select(planted, Min(least, least * bears), -length));
    needs.easy = Max(needs.easy, Select(displaced & grounded, easy * bears, 0.0F));
    const Float folded = Min(reach * kFoldedHeight - Length(Level(body, to_hip)) * kFoldedGrade,
                             Dot(hip - ankle, up) - reach * kExtraFold);
    const Float room = Dot(to_hip, up) + Load(foot.spare_lift, slice) - folded;
    needs.room = Min(needs.room, Select(displaced & grounded & (pull == 0.0F), room, length));
    const Float off = Abs(Load(foot.rise, slice)) + Length(Level(body, goal - ankle));
    needs.displaced = needs.displaced | (off > kUndisplaced * shape.length);
  }
  needs.easy = Max(needs.easy, needs.targets);
  return needs;
}

struct HeldDrop {
  Float drop;
  Float urgent;  // The part of it that a planted foot needs now.
};

// The drop that suits the last step or two: the most that the feet have asked for, as far as they
// have all had room for it. A pelvis that rose again between steps would bob, and be late for the
// next. Each sliding extreme is kept as two windows.
SINEW_OUTLINE HeldDrop HoldDrop(const Needs& needs, const BodyTick& tick, Slice slice) {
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
  const Float deeper = needs.easy - Max(Load(*memory.peak, slice), Load(*memory.last_peak, slice));
  const Float unheld = Select(restarts | (deeper < kNegligible * length), 0.0F,
                              deeper * LeftByLag(kDeepeningLag, tick, slice));
  const Float peak = most(needs.easy - unheld, *memory.peak, *memory.last_peak);
  const Float room = -most(-needs.room, *memory.fold, *memory.last_fold);
  // In a walk the lower foot gives way before the upper leg folds, since one of them soon steps.
  const Float allowed = Min(needs.room, Max(room + kRoomOverrun * length, 0.0F));
  const Float urgent = Lerp(needs.planted, Min(needs.planted, allowed), WalkingShare(tick, slice));
  return {Max(Min(peak, Max(room, -kMostRaised * length)), urgent), urgent};
}

// By how much the animation's own bob speeds the pelvis upward on this tick, up to `most`. The rest
// of a sudden change is counted on the ticks that follow.
SINEW_OUTLINE Float BobChange(const GroundedBody& body, const Float& most, const BodyTick& tick,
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
SINEW_OUTLINE Float EaseDrop(const GroundedBody& body, const Needs& needs, const BodyTick& tick,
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
  const auto [held, urgent] = HoldDrop(needs, tick, slice);

  const Float root_climb = ClimbOf(body, tick, slice);
  const Float last_climb = Select(rides, root_climb, Load(*memory.climb, slice));
  const Float untaken = Select(Abs(root_climb - last_climb) < kNegligible * length, 0.0F,
                               (root_climb - last_climb) * LeftByLag(kClimbLag, tick, slice));
  const Float climb = Clamp(root_climb - untaken, last_climb - change, last_climb + change);
  const Float last_drop = Load(*memory.drop, slice);
  const Float last_speed = Load(*memory.drop_speed, slice);

  const Float sprung = SpringSpeed(body, held - last_drop, last_speed, dt);
  const Float coasted = last_drop + (root_climb - climb) * dt;
  const Float lacking = urgent - coasted;
  const Float urged =
      Max(sprung, Max(lacking / (dt + kUrgentSeconds), Min(lacking * rate, kUrgentSpeed * length)));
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

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

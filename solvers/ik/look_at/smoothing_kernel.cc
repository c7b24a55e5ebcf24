// The half-life is an exponential filter. The top speed is a time-optimal tracker with a bounded
// velocity and acceleration, which unlike a filter or a spring catches its goal up and stays on it.
// Both work on yaw and pitch, so a head goes round the front and never round the back.
#include "solvers/ik/look_at/look_at_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/look_at/smoothing_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/look_at/smoothing-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

constexpr float kSecondsToTopSpeed = 0.12F;
// The tracker takes the same short steps at any tick rate, and so the same path.
constexpr float kStepsPerSecond = 240;
constexpr float kMostSteps = 64;
constexpr float kShortestTick = 1e-6F;
constexpr float kOnGoal = 1e-5F;
// A head stays on its shoulder until the target is this far round to the other, so that one which
// sways behind it does not swing it from side to side.
constexpr float kShoulderOverlap = kPi / 9;
// How fast the parallax may change, as a part of the top speed.
constexpr float kParallaxSpeed = 0.25F;

SINEW_INLINE YawPitch LoadTurn(const Rows<YawPitchf>& rows, Slice slice) {
  return {LoadRow(rows.row[0], slice), LoadRow(rows.row[1], slice)};
}

SINEW_OUTLINE void StoreTurn(const Mask& lanes, const YawPitch& turn, Rows<YawPitchf>& rows,
                             Slice slice) {
  const YawPitch kept = Select(lanes, turn, LoadTurn(rows, slice));
  StoreRow(kept.yaw, rows.row[0], slice);
  StoreRow(kept.pitch, rows.row[1], slice);
}

SINEW_OUTLINE YawPitch Capped(const YawPitch& turn, const Float& most) {
  const Float length = Length(turn);
  return turn * Select(length > most, most / length, 1.0F);
}

// GazeMotionRows, on lanes. A gaze that was fresh or idle has zeros.
struct GazeMotion {
  Float phase = kGazeIdle;
  Mask had_target = NoLanes();
  YawPitch turn = NoTurn();
  YawPitch velocity = NoTurn();
  YawPitch goal = NoTurn();
  YawPitch goal_velocity = NoTurn();
};

SINEW_INLINE GazeMotion LoadMotion(const GazeMotionRows& rows, Slice slice) {
  const Float phase = Load(rows.phase, slice);
  const Mask moving = phase > kGazeIdle;
  return {phase,
          moving & (phase < kGazeReturning),
          Select(moving, LoadTurn(rows.turn, slice), NoTurn()),
          Select(moving, LoadTurn(rows.velocity, slice), NoTurn()),
          Select(moving, LoadTurn(rows.goal, slice), NoTurn()),
          Select(moving, LoadTurn(rows.goal_velocity, slice), NoTurn())};
}

// Where a gaze should be. Both are measured from this tick's incoming pose.
struct GoalMove {
  YawPitch before;  // In the tick before.
  YawPitch now;
};

// Closes the half-life's part of the gap to `allowed`. A gaze that had no target starts at `turn`.
SINEW_OUTLINE GoalMove Lag(const GazeTick& tick, const YawPitch& allowed, const YawPitch& turn) {
  const LookAtSettings& settings = tick.gaze.settings;
  const Slice slice = tick.pose.slice;
  const GazeLagRows& rows = *tick.goal.lag;
  const Float phase = Load(rows.phase, slice);
  const Vec3 direction = Load(rows.direction, slice);
  const YawPitch before = Select(phase == kGazeTracking,
                                 Clamped(settings, TurnTo(tick.gaze, direction, 1.0F, kDeadBehind)),
                                 Select(phase == kGazeIdle, turn, allowed));
  const YawPitch now =
      allowed + (before - allowed) * Halved(Load(tick.goal.dt, slice) / settings.half_life_seconds);
  Store(Select(tick.watching, DirectionAfter(tick.gaze, now), direction), rows.direction, slice);
  Store(Select(tick.watching, kGazeTracking, phase), rows.phase, slice);
  return {before, now};
}

// What the last tick's target asks of this tick's pose. If the body has carried that target round
// to the other shoulder, the head must turn there as for a target that moved.
SINEW_OUTLINE YawPitch GoalOfLastTarget(const GazeTick& tick, const GazeMotion& motion) {
  const Vec3 target =
      PointInLinks(tick.shape, tick.pose, Load(tick.goal.motion->target, tick.pose.slice));
  const YawPitch wanted =
      TurnTo(tick.gaze, target - tick.gaze.origin, motion.goal.yaw, kShoulderOverlap);
  const Mask crossed = (Abs(wanted.yaw) > kPi / 2) & (wanted.yaw * motion.goal.yaw < 0.0F);
  const YawPitch allowed = Allowed(tick.gaze, wanted);
  return {Select(crossed, motion.goal.yaw, allowed.yaw), allowed.pitch};
}

// Goes after a goal that moves at `drift` and is at `goal` when the tick ends. In each step it asks
// for the highest speed from which it can still brake onto the goal.
SINEW_OUTLINE void CatchUp(float max_speed, const Float& dt, const YawPitch& goal,
                           const YawPitch& drift, const Mask& lanes, GazeMotion& motion) {
  const float acceleration = max_speed / kSecondsToTopSpeed;
  Float steps = Clamp(Round(Min(dt, 1.0F) * kStepsPerSecond + 0.49F), 1.0F, kMostSteps);
  const Float step = dt / steps;
  const Float boost = acceleration * step;
  for (Mask going = lanes; Any(going); going = going & (steps > 0.0F)) {
    const YawPitch gap = goal - drift * (steps * step) - motion.turn;
    const Float braking =
        Sqrt(0.25F * boost * boost + 2 * acceleration * Length(gap)) - 0.5F * boost;
    const YawPitch asked =
        Capped(drift + Capped(gap * (1.0F / step), Max(braking, boost)), max_speed);
    const YawPitch velocity = motion.velocity + Capped(asked - motion.velocity, boost);
    motion.velocity = Select(going, velocity, motion.velocity);
    motion.turn = Select(going, motion.turn + velocity * step, motion.turn);
    steps = steps - 1.0F;
  }
}

// Moves `motion` on by one tick. A gaze that is on its goal stays on it, unless the goal gathers
// speed faster than a head can.
SINEW_OUTLINE void Track(const GazeTick& tick, const GoalMove& goal, GazeMotion& motion) {
  const LookAtSettings& settings = tick.gaze.settings;
  const Float dt = Load(tick.goal.dt, tick.pose.slice);
  const Mask timed = tick.acting & (dt > kShortestTick);
  const YawPitch measured = Capped((goal.now - goal.before) * (1.0F / dt), 2 * settings.max_speed);
  const Float top_speed = settings.max_speed;
  const Float within_reach =
      Select(motion.phase == kGazeStarted, top_speed,
             Min(Length(motion.velocity) + dt * (top_speed / kSecondsToTopSpeed), top_speed));
  const Mask follows =
      timed & (Length(motion.turn - goal.before) < kOnGoal) & (Length(measured) <= within_reach);

  if (const Mask behind = timed & !follows; Any(behind)) {
    // A jump shows in only one of two ticks' velocities, so the lower is the goal's steady motion.
    const YawPitch steady =
        Select(Length(measured) < Length(motion.goal_velocity), measured, motion.goal_velocity);
    CatchUp(settings.max_speed, dt, goal.now, Select(tick.watching, steady, NoTurn()), behind,
            motion);
  }
  const Mask on_goal =
      follows | (motion.phase == kGazeFresh) | (Length(motion.turn - goal.now) < kOnGoal);
  motion.turn = Select(on_goal, goal.now, Clamped(settings, motion.turn));
  motion.velocity = Select(follows, measured, motion.velocity);
  motion.goal = goal.now;
  motion.goal_velocity =
      Select(timed & (motion.phase > kGazeFresh), measured, motion.goal_velocity);
}

SINEW_INLINE void StoreMotion(const GazeTick& tick, const GazeMotion& motion) {
  const GazeMotionRows& rows = *tick.goal.motion;
  const Slice slice = tick.pose.slice;
  const Mask fresh = motion.phase == kGazeFresh;
  const Mask starting =
      fresh | ((motion.phase == kGazeStarted) & (Load(tick.goal.dt, slice) <= kShortestTick));
  const Float phase =
      Select(tick.watching, Select(starting, kGazeStarted, kGazeTracking), kGazeReturning);
  Store(Select(tick.acting, phase, motion.phase), rows.phase, slice);
  Store(Select(tick.watching, Load(tick.goal.target.position, slice), Load(rows.target, slice)),
        rows.target, slice);
  StoreTurn(tick.acting, motion.turn, rows.turn, slice);
  StoreTurn(tick.acting, Select(fresh, NoTurn(), motion.velocity), rows.velocity, slice);
  StoreTurn(tick.acting, motion.goal, rows.goal, slice);
  StoreTurn(tick.acting, motion.goal_velocity, rows.goal_velocity, slice);
  StoreTurn(tick.acting & (motion.phase <= kGazeIdle), NoTurn(), rows.parallax, slice);
}

}  // namespace

SmoothedTurn SmoothTurn(const GazeTick& tick) {
  const Gaze& gaze = tick.gaze;
  const Vec3 sight = tick.target - gaze.origin;
  if (tick.goal.motion == nullptr) {
    const YawPitch wanted = TurnTo(gaze, sight, 1.0F, kDeadBehind);
    return {wanted, Lag(tick, Allowed(gaze, wanted), NoTurn()).now, NoLanes(), 1.0F, NoLanes()};
  }

  GazeMotion motion = LoadMotion(*tick.goal.motion, tick.pose.slice);
  YawPitch wanted = TurnTo(gaze, sight, motion.goal.yaw, kShoulderOverlap);
  if (const Mask new_target = tick.watching & !motion.had_target; Any(new_target)) {
    wanted = Select(new_target, TurnTo(gaze, sight, 1.0F, kDeadBehind), wanted);
  }
  const YawPitch allowed = Allowed(gaze, wanted);
  GoalMove goal = tick.goal.lag != nullptr ? Lag(tick, allowed, motion.turn)
                                           : GoalMove{GoalOfLastTarget(tick, motion), allowed};
  goal.before = Select(motion.had_target & tick.watching, goal.before, motion.goal);
  goal.now = Select(tick.watching, goal.now, NoTurn());

  // The part of the goal's move that only undoes the animation is free of the limits, so a head
  // holds its gaze while the body walks under it.
  motion.turn = motion.turn + (goal.before - motion.goal);
  Track(tick, goal, motion);
  StoreMotion(tick, motion);
  const Float left = Length(motion.turn - goal.now);
  const Float gone = Length(motion.velocity) * Load(tick.goal.dt, tick.pose.slice);
  return {wanted, motion.turn, left > 0.0F, Select(left > 0.0F, gone / (gone + left), 1.0F),
          motion.phase == kGazeFresh};
}

YawPitch LookAgain(const GazeTick& tick, const SmoothedTurn& body, const Vec3& origin,
                   Mask& clamped) {
  const Gaze& gaze = tick.gaze;
  const YawPitch wanted = TurnTo(gaze, tick.target - origin, body.wanted.yaw, kPi / 4);
  clamped = clamped | (tick.watching & IsPastClamp(gaze.settings, wanted));
  YawPitch parallax =
      Select(tick.watching, Allowed(gaze, wanted) - Allowed(gaze, body.wanted), NoTurn());

  // It would jump when a near target does, so it changes in step with the turn.
  if (const GazeMotionRows* rows = tick.goal.motion) {
    const Slice slice = tick.pose.slice;
    const YawPitch before = LoadTurn(rows->parallax, slice);
    const Float most = Min(Length(parallax - before) * body.progress,
                           Load(tick.goal.dt, slice) * (kParallaxSpeed * gaze.settings.max_speed));
    parallax = Select(body.fresh | (Length(parallax - before) <= most), parallax,
                      before + Capped(parallax - before, most));
    StoreTurn(tick.acting, parallax, rows->parallax, slice);
  }
  return Clamped(gaze.settings, body.turn + parallax);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

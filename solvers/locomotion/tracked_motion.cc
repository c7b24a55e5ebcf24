#include "solvers/locomotion/tracked_motion.h"

namespace sinew {
namespace {

// Seconds.
constexpr float kQuickLag = 0.05F;
constexpr float kSteadyLag = 0.08F;
constexpr float kClimbingLag = 0.15F;
constexpr float kJitterLag = 0.3F;
constexpr float kPushSeconds = 0.33F;

// Speeds. One sudden start or stop is no jitter, however sudden.
constexpr float kMostJitter = 2.5F;
constexpr float kCreepingSpeed = 0.3F;
constexpr float kWildestSpeed = 2000;

// A body that is this far from where it was headed, and this much more for each second, was put
// there.
constexpr float kLongestSurprise = 0.55F;
constexpr float kSurpriseSpeed = 6;
// About half a g, and in radians.
constexpr float kHardestPush = 6;
constexpr float kFastestTurn = 6;
constexpr float kFarthestTurnAhead = 1.1F;
// What is left of a speed is dropped below this, so that its decay ends.
constexpr float kRestingSpeed = 1e-4F;

// How long it goes on, within `seconds`, before it has stopped.
float SecondsInMotion(float speed_squared, float speeding_up, float seconds) {
  return speeding_up * seconds < -speed_squared ? speed_squared / -speeding_up : seconds;
}

}  // namespace

BodyMove TrackedMotion::Believe(const BodyMove& move, float dt, float top_speed) {
  const bool again = disbelieved != 0;
  const Planar expected = velocity * dt;
  const bool sane = Length(move.shift - expected) <= kLongestSurprise + kSurpriseSpeed * dt;
  disbelieved = sane ? 0 : 1;
  if (sane) return {AtMost(move.shift, kLongestSurprise + top_speed * dt), move.turn, move.climb};
  // It is no teleport if it goes on, only faster than legs are.
  return {again && Length(move.shift) < 1e18F ? AtMost(move.shift, top_speed * dt) : expected};
}

void TrackedMotion::Follow(const BodyMove& move, Planar facing, float dt) {
  const float rate = 1 / dt;
  const Planar now = AtMost(move.shift * rate, kWildestSpeed);
  const float surprise = std::max(Length(now - last_velocity) - kHardestPush * dt, 0.0F);
  jitter = Between(jitter, std::min(surprise, kMostJitter), Closed(dt, kJitterLag));
  last_velocity = SeenFrom(now, facing);
  const float quickly = Closed(dt, kQuickLag * Caution());
  const float steadily = Closed(dt, kSteadyLag * Caution());
  velocity = SeenFrom(Between(velocity, now, quickly), facing);
  steady_velocity = Between(SeenFrom(steady_velocity, facing), velocity, steadily);
  turn_rate =
      std::clamp(Between(turn_rate, move.turn * rate, quickly), -kFastestTurn, kFastestTurn);
  steady_turn_rate = Between(steady_turn_rate, turn_rate, steadily);
  climb_rate = Between(climb_rate, std::clamp(move.climb * rate, -kWildestSpeed, kWildestSpeed),
                       Closed(dt, kClimbingLag));

  constexpr float kSquare = kRestingSpeed * kRestingSpeed;
  if (Dot(velocity, velocity) + Dot(steady_velocity, steady_velocity) < kSquare) {
    velocity = steady_velocity = {};
  }
  if (std::abs(turn_rate) + std::abs(steady_turn_rate) < kRestingSpeed) {
    turn_rate = steady_turn_rate = 0;
  }
  if (jitter < kRestingSpeed) jitter = 0;
  if (std::abs(climb_rate) < kRestingSpeed) climb_rate = 0;
}

void TrackedMotion::Adopt(const Course& course) {
  jitter = 0;
  velocity = course.velocity;
  steady_velocity = velocity - course.acceleration * (kSteadyLag * Caution());
}

Planar TrackedMotion::Acceleration() const {
  return AtMost((velocity - steady_velocity) * (1 / (kSteadyLag * Caution())), kHardestPush);
}

// `velocity` is that of a moment ago. Braking goes on to a stop, but a start or a swerve is brief.
Planar TrackedMotion::ShiftAfter(float seconds) const {
  const Planar felt = Acceleration();
  const Planar along = velocity * (1 / std::max(Length(velocity), kCreepingSpeed));
  const Planar braking = along * std::min(Dot(felt, along), 0.0F);
  const Planar push = braking + (felt - braking) * (kPushSeconds / (kPushSeconds + seconds));
  const float lag = kQuickLag * Caution();
  const float end = SecondsInMotion(Dot(velocity, velocity), Dot(velocity, push), seconds + lag);
  const float start = std::min(lag, end);
  return (velocity + push * ((start + end) / 2)) * (end - start);
}

float TrackedMotion::SpeedAfter(float seconds) const {
  const float speed = Length(velocity);
  return speed > 0 ? std::max(speed + Dot(velocity, Acceleration()) * seconds / speed, 0.0F) : 0;
}

// A turn that is speeding up will soon slow down, so only slowing down is foreseen.
float TrackedMotion::TurnAfter(float seconds) const {
  const float change = (turn_rate - steady_turn_rate) * (1 / (kSteadyLag * Caution()));
  const float braking = change * turn_rate < 0 ? change : 0;
  const float end = SecondsInMotion(turn_rate * turn_rate, braking * turn_rate, seconds);
  return std::clamp((turn_rate + braking * end / 2) * end, -kFarthestTurnAhead, kFarthestTurnAhead);
}

}  // namespace sinew

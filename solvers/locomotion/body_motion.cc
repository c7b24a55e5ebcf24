#include "solvers/locomotion/body_motion.h"

namespace sinew {
namespace {

// Seconds.
constexpr float kQuickLag = 0.05F;
constexpr float kSteadyLag = 0.08F;
constexpr float kClimbingLag = 0.15F;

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

BodyMove BodyMotion::Believe(const BodyMove& move, float dt, float top_speed) {
  const bool again = disbelieved != 0;
  const Planar expected = velocity * dt;
  const bool sane = Length(move.shift - expected) <= kLongestSurprise + kSurpriseSpeed * dt;
  disbelieved = sane ? 0 : 1;
  if (sane) return {AtMost(move.shift, kLongestSurprise + top_speed * dt), move.turn, move.climb};
  // It is no teleport if it goes on, only faster than legs are.
  return {again && Length(move.shift) < 1e18F ? AtMost(move.shift, top_speed * dt) : expected};
}

void BodyMotion::Follow(const BodyMove& move, Planar facing, float dt) {
  const float quickly = Closed(dt, kQuickLag);
  const float steadily = Closed(dt, kSteadyLag);
  const float rate = 1 / dt;
  velocity = SeenFrom(Between(velocity, move.shift * rate, quickly), facing);
  steady_velocity = Between(SeenFrom(steady_velocity, facing), velocity, steadily);
  turn_rate =
      std::clamp(Between(turn_rate, move.turn * rate, quickly), -kFastestTurn, kFastestTurn);
  steady_turn_rate = Between(steady_turn_rate, turn_rate, steadily);
  climb_rate = Between(climb_rate, move.climb * rate, Closed(dt, kClimbingLag));

  constexpr float kSquare = kRestingSpeed * kRestingSpeed;
  if (Dot(velocity, velocity) + Dot(steady_velocity, steady_velocity) < kSquare) {
    velocity = steady_velocity = {};
  }
  if (std::abs(turn_rate) + std::abs(steady_turn_rate) < kRestingSpeed) {
    turn_rate = steady_turn_rate = 0;
  }
  if (std::abs(climb_rate) < kRestingSpeed) climb_rate = 0;
}

Planar BodyMotion::Acceleration() const {
  return AtMost((velocity - steady_velocity) * (1 / kSteadyLag), kHardestPush);
}

// `velocity` is that of kQuickLag ago.
Planar BodyMotion::ShiftAfter(float seconds) const {
  const Planar push = Acceleration();
  const float end =
      SecondsInMotion(Dot(velocity, velocity), Dot(velocity, push), seconds + kQuickLag);
  const float start = std::min(kQuickLag, end);
  return (velocity + push * ((start + end) / 2)) * (end - start);
}

float BodyMotion::SpeedAfter(float seconds) const {
  const float speed = Length(velocity);
  return speed > 0 ? std::max(speed + Dot(velocity, Acceleration()) * seconds / speed, 0.0F) : 0;
}

// A turn that is speeding up will soon slow down, so only slowing down is foreseen.
float BodyMotion::TurnAfter(float seconds) const {
  const float change = (turn_rate - steady_turn_rate) * (1 / kSteadyLag);
  const float braking = change * turn_rate < 0 ? change : 0;
  const float end = SecondsInMotion(turn_rate * turn_rate, braking * turn_rate, seconds);
  return std::clamp((turn_rate + braking * end / 2) * end, -kFarthestTurnAhead, kFarthestTurnAhead);
}

}  // namespace sinew

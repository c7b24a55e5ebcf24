// What the planner knows of a body's motion over the ground, and what it foresees of it. Lengths
// are in legs' lengths, and everything is in the body's present frame.
#pragma once

#include "solvers/locomotion/planar.h"

namespace sinew {

// How a body's frame has moved, as seen from where it was.
struct BodyMove {
  Planar shift;
  float turn = 0;
  float climb = 0;
};

// Where a body is headed.
struct Course {
  Planar velocity;
  Planar acceleration;
};

struct TrackedMotion {
  using Scalar = float;

  // `move`, or in its place what the body would have done, if no legs could have made it.
  BodyMove Believe(const BodyMove& move, float dt, float top_speed);
  // `facing` is Toward(move.turn).
  void Follow(const BodyMove& move, Planar facing, float dt);
  void Adopt(const Course& course);

  // A factor of every lag, which grows with the jitter.
  float Caution() const { return 1 + 2 * std::clamp(jitter - 0.1F, 0.0F, 2.0F); }
  Planar Acceleration() const;
  // How far it climbs for each length that it goes.
  float Grade() const { return climb_rate / std::max(Length(steady_velocity), 0.2F); }
  // Where it will be after `seconds`, and how fast it will then go. One that slows down stops.
  Planar ShiftAfter(float seconds) const;
  float SpeedAfter(float seconds) const;
  float TurnAfter(float seconds) const;

  // Each is smoothed once, and then again. The first is quick, the second is not fooled by jitter,
  // and their difference is the acceleration.
  Planar velocity;
  Planar steady_velocity;
  Planar last_velocity;  // Not smoothed at all.
  float jitter = 0;      // How much that has lately changed from one move to the next.
  float turn_rate = 0;
  float steady_turn_rate = 0;
  float climb_rate = 0;
  float disbelieved = 0;  // 1 if the last move was.
};

}  // namespace sinew

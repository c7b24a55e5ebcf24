// All that joins the simulator to Sinew. Ten times a second, each person's position and velocity
// go into a block. The engine does the rest, at 30 ticks a second: it moves the roots on, stands
// them on the floors, turns the bodies the way that they go, and plans their steps.
#pragma once

#include <string>

#include "examples/station/travellers.h"
#include "sinew/v1/scenario.pb.h"

namespace sinew::station {

inline constexpr double kTicksPerSecond = 30;
inline constexpr int kTicksPerUpdate = 3;

// Three bodies, as imports of the mannequin and what changes it. It has no ticks.
v1::Scenario Cast();
// The scene of that, with the imports made.
absl::StatusOr<v1::Scene> Description();

// Person 0 is session 1.
const char* BodyOf(int person);
// They have been walking for a while, so that the stairs are full.
absl::StatusOr<Travellers> Arrive(int people);

// Spawns everyone where they are.
v1::Tick FirstTick(const Travellers& travellers);
// Tick `number`, from 2. On every third it advances the simulator, and sends what that says.
v1::Tick NextTick(uint64_t number, Travellers& travellers);

// A short scenario for the viewer. To keep it small, it has only the velocities that change, twice
// a second.
v1::Scenario Film(Travellers& travellers, int seconds);

}  // namespace sinew::station

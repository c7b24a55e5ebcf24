// Ground to judge motion on: the pieces that a scene gets, and the same surface as a height.
#pragma once

#include <functional>

#include "sinew/v1/ground.pb.h"

namespace sinew::test {

struct Terrain {
  v1::Ground pieces;  // With none, the scene has no ground, and heights are judged from 0.
  std::function<double(double x, double z)> height = [](double, double) { return 0.0; };
};

Terrain Flat();
// Through the origin, rising along +Z.
Terrain Slope(double degrees);
// A floor, then steps that rise along +Z from z = 0, then a landing.
Terrain Stairs(double rise, double tread, int count);

}  // namespace sinew::test

// Seeded smooth input, and the check that a solver makes smooth motion of it at any tick rate.
#pragma once

#include <array>
#include <random>
#include <string>
#include <vector>

#include "tests/support/motion/measures.h"

namespace sinew::test {

// Goes smoothly from 0 to 1.
double Eased(double x, double from, double to);

// A point that wanders within `radius` of 0 on each axis, at under half a cycle a second.
class Wander {
 public:
  Wander(std::mt19937& random, double radius);

  Eigen::Vector3d At(double seconds) const;

 private:
  double radius_;
  std::array<double, 3> rates_;
  std::array<double, 3> phases_;
};

void SetTarget(const std::string& slot, const Eigen::Vector3d& position, v1::SessionUpdate& update);

struct SmoothLimits {
  double cm_per_second;       // The fastest that a joint may go,
  double degrees_per_second;  // and turn.
  double gap_cm;              // Its MeanGap between two rates.
};

// Plays at 30, 60 and 120 Hz. A pop is the faster the higher the rate, so it cannot pass.
void ExpectSmoothAtAnyRate(const v1::Rig& rig, PlayOptions options, const Director& direct,
                           const std::vector<std::string>& bones, const SmoothLimits& limits);

}  // namespace sinew::test

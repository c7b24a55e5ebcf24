#include "tests/support/motion/smooth_paths.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/support/crowd.h"
#include "tests/support/oracle.h"

namespace sinew::test {

double Eased(double x, double from, double to) {
  const double t = std::clamp((x - from) / (to - from), 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

Wander::Wander(std::mt19937& random, double radius) : radius_(radius) {
  for (double& rate : rates_) rate = Uniform(random, 1, 3);
  for (double& phase : phases_) phase = Uniform(random, 0, 2 * std::numbers::pi);
}

Eigen::Vector3d Wander::At(double seconds) const {
  const auto wave = [&](size_t i) { return radius_ * std::sin(rates_[i] * seconds + phases_[i]); };
  return {wave(0), wave(1), wave(2)};
}

void SetTarget(const std::string& slot, const Eigen::Vector3d& position,
               v1::SessionUpdate& update) {
  *(*update.mutable_targets())[slot].mutable_position() = ToMessage(position);
}

void ExpectSmoothAtAnyRate(const v1::Rig& rig, PlayOptions options, const Director& direct,
                           const std::vector<std::string>& bones, const SmoothLimits& limits) {
  std::vector<Motion> motions;
  for (const double hz : {120, 60, 30}) {
    SCOPED_TRACE(std::to_string(hz) + " Hz");
    options.hz = hz;
    const Motion& motion = motions.emplace_back(Play(rig, options, direct));
    EXPECT_LE(LongestMove(motion, bones) * hz, limits.cm_per_second);
    EXPECT_LE(LargestTurn(motion, bones) * hz, limits.degrees_per_second);
    for (const std::string& bone : bones) {
      EXPECT_LE(MeanGap(motion, motions.front(), bone), limits.gap_cm) << bone;
    }
  }
}

}  // namespace sinew::test

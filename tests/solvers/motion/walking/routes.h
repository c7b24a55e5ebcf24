// Bodies that walk by locomotion, and routes to send their roots along.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/support/motion/measures.h"
#include "tests/support/motion/smooth_paths.h"

namespace sinew::test {

// The rig with one locomotion state, which has these settings, and a grounded humanoid.
v1::Rig Walker(const v1::Rig& rig, const std::string& settings = "{}");

struct NamedWalker {
  std::string name;
  v1::Rig rig;
};

// The mannequin, with all its clips and with a walk alone. If the public models are there, also
// Quaternius's body and another with its clips, and the mannequin with captures for clips.
const std::vector<NamedWalker>& Walkers();

// A number, or one that changes with the seconds.
struct OverTime {
  // NOLINTNEXTLINE(google-explicit-constructor)
  OverTime(double value) : at([value](double) { return value; }) {}
  template <std::invocable<double> Function>
  OverTime(Function function) : at(std::move(function)) {}  // NOLINT(google-explicit-constructor)

  std::function<double(double)> at;
};

// In metres for the mannequin, and degrees. It grows with the body.
struct Route {
  double seconds = 4;
  OverTime speed = 0;
  OverTime facing = 0;
  OverTime aside = 0;  // From the facing to the travel.
  double hz = 30;
  Eigen::Vector3d start = Eigen::Vector3d::Zero();
  Terrain terrain = Flat();
};

// `more` can change each update once it has its root, which is stood on the ground.
Motion Follow(const v1::Rig& rig, const Route& route, const Director& more = {});

// From one planted sole to the next.
struct Footstep {
  double lands_at;  // Seconds.
  double length;    // Centimetres of the body's.
  double lift;
  SolePoints sole;
};

std::vector<Footstep> FootstepsOf(const Motion& motion, Side side);
double StepsPerSecond(const Motion& motion);
// The degrees from the root's facing to the hips', on average.
double MeanHipTwist(const Motion& motion);

}  // namespace sinew::test

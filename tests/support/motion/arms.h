// Motions and measures for judging a humanoid's arms.
#pragma once

#include <string>
#include <vector>

#include "tests/support/motion/motion.h"

namespace sinew::test {

// One arm of a body that stands at the origin and faces +Z.
struct JudgedArm {
  JudgedArm(const v1::Rig& rig, Side which);

  // A point from the resting shoulder, in lengths of the arm: outward, up and forward.
  Eigen::Vector3d Place(const Eigen::Vector3d& offset) const;
  // The hand's rotation when it points ahead. At a roll of 0 degrees its thumb is up, at 90 its
  // palm is down, and at 180 its thumb is.
  Eigen::Quaterniond Pointing(double roll_degrees) const;

  Side side;
  std::string shoulder;  // The roles of its joints. The hand's is also the name of its slot.
  std::string elbow;
  std::string hand;
  WorldPose rest;
  double length;
};

// A smooth tour of a hand's reach, as an offset for JudgedArm::Place, as `part` goes from 0 to 1.
// The hand starts at the hip and goes ahead, across the chest, past the face, overhead, behind the
// head, out to the side, back, behind the waist and home.
Eigen::Vector3d ReachTour(double part);

// The hand takes that tour in `options.seconds`. `rig` has a solver that reads the hand's slot.
Motion SweepReach(const v1::Rig& rig, Side side, const PlayOptions& options = {.seconds = 10});

// The captures that the elbow's model was fitted to, and those that were kept out of the fit.
const std::vector<std::string>& FittedCaptures();
const std::vector<std::string>& HeldOutCaptures();

// In true centimetres, over both elbows on every frame.
struct ElbowError {
  double mean = 0;
  double percentile_95 = 0;
};

// How far the humanoid solver puts the elbows from the captured ones. It gets each frame's trunk,
// with collar bones and arms at rest, and the captured hands as targets.
ElbowError MeasureElbowError(const std::vector<std::string>& captures, bool with_rotations);

}  // namespace sinew::test

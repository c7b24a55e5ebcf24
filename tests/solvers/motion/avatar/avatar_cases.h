// What the avatar's tests share.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/motion/vr_player.h"
#include "tests/support/oracle.h"
#include "tests/support/puppet.h"
#include "tests/support/sanitized.h"

namespace sinew::test {

using Eigen::Vector3d;
using testing::IsEmpty;

inline const Vector3d kX = Vector3d::UnitX();
inline const Vector3d kY = Vector3d::UnitY();
inline const Vector3d kZ = Vector3d::UnitZ();
inline const Slots kHands = {"leftHand", "rightHand"};
inline const Slots kLegJoints = {"leftLowerLeg", "leftFoot", "rightLowerLeg", "rightFoot"};

inline const VrPlayer& MannequinPlayer() { return VrPlayers().front(); }

// Runs `check` on each body. The sanitizers get only the mannequin.
template <typename Check>
void ForEachPlayer(const Check& check) {
  for (const VrPlayer& player : VrPlayers()) {
    SCOPED_TRACE(player.name);
    check(player);
    if (kSanitized) return;
  }
}

inline Vector3d Level(const Vector3d& v) { return {v.x(), 0, v.z()}; }

// How far a bone has turned about the up axis by the end, in degrees, but for `expected`.
inline double TurnOf(const Motion& motion, const std::string& bone, double expected = 0) {
  return Degrees(Level(motion.poses.back().Facing(bone)),
                 Turn(expected, kY) * Level(motion.poses.front().Facing(bone)));
}

inline void ExpectOnTrackers(const Performance& done, double hands_cm = 2) {
  EXPECT_LT(done.Miss({"head"}), 1);
  EXPECT_LT(done.Miss(kHands), hands_cm);
}

// The farthest that a toe goes along the floor, in centimetres.
inline double ToesMove(const Motion& motion) {
  double farthest = 0;
  for (const WorldPose& pose : motion.poses) {
    for (const Side side : kSides) {
      const Vector3d way = pose.Sole(side).toe - motion.poses[0].Sole(side).toe;
      farthest = std::max(farthest, Level(way).norm() / motion.body().cm);
    }
  }
  return farthest;
}

inline void ExpectStanding(const Performance& done) {
  EXPECT_LT(ToesMove(done.motion), 2);
  EXPECT_THAT(Faults(Measure(done.motion), kStandingLimits), IsEmpty());
  ExpectOnTrackers(done);
}

// A foot is on the floor if one end of it is.
inline double FootHeight(const Motion& motion, const WorldPose& pose, Side side) {
  const SolePoints sole = pose.Sole(side);
  return std::min(motion.Height(sole.heel), motion.Height(sole.toe));
}

// How many times a foot rises by 2 cm.
inline int CountSteps(const Motion& motion) {
  int steps = 0;
  for (const Side side : kSides) {
    bool lifted = false;
    for (const WorldPose& pose : motion.poses) {
      const bool was_lifted =
          std::exchange(lifted, FootHeight(motion, pose, side) > (lifted ? 1 : 2));
      steps += lifted && !was_lifted ? 1 : 0;
    }
  }
  return steps;
}

// The player's trackers `part` of the way along a walk of 2.5 m, with the head a little lower.
inline Trackers Walking(const VrPlayer& player, double part, double degrees = 0) {
  const double dip = 0.03 * std::min(1.0, 20 * part * (1 - part));
  return Shifted(player.ready, (Turn(degrees, kY) * kZ * (2.5 * part) - kY * dip) * player.size);
}

}  // namespace sinew::test

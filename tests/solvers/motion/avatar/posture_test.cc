// An avatar whose player stays where they stand, or goes down to the floor.
#include <numbers>

#include "tests/solvers/motion/avatar/avatar_cases.h"
#include "tests/support/motion/arms.h"

namespace sinew::test {
namespace {

// The head goes down to `height` metres, and the hands with it as far as the floor.
Trackers Lowered(const VrPlayer& player, double part, double pitch, double height) {
  Trackers trackers = Turned(player.ready, pitch * part, kX, player.head, {"head"});
  trackers = Shifted(trackers, kY * (part * (height * player.size - player.head.y())));
  for (auto& [slot, tracked] : trackers)
    tracked.place.y() = std::max(tracked.place.y(), 0.08 * player.size);
  return trackers;
}

// A trunk that is `long_trunk` times a person's swings its hips as much farther.
void ExpectOverTheFloor(const Performance& done, double long_trunk = 1) {
  double lowest = 0;
  for (const WorldPose& pose : done.motion.poses) {
    for (const std::string& role : pose.body().roles) {
      // A hand's fingers go as its tracker turns them.
      if (role.ends_with("Leg") || role.ends_with("Arm") || role.ends_with("Foot") ||
          role.ends_with("Toes") || role == "hips" || role == "spine" || role == "chest") {
        lowest = std::min(lowest, done.motion.Height(pose.At(role)));
      }
    }
  }
  EXPECT_GT(lowest, -2);
  const Measures measures = Measure(done.motion);
  EXPECT_LT(measures.trunk_leap, kSteppingLimits.trunk_leap * long_trunk);
  EXPECT_LT(measures.leg_leap, kSteppingLimits.leg_leap);
  EXPECT_LT(measures.knee_backward, kSteppingLimits.knee_backward);
  EXPECT_LT(done.Miss({"head"}), 1);
}

TEST(AvatarPostureTest, AGlanceTurnsTheNeckAndNotTheLegs) {
  ForEachPlayer([](const VrPlayer& player) {
    const Performance done = player.Act(
        [&](double part) { return Turned(player.ready, -75 * part, kY, player.head, {"head"}); },
        0.7, 2);
    ExpectStanding(done);
    EXPECT_LT(TurnOf(done.motion, "hips"), 10);
    EXPECT_LT(TurnOf(done.motion, "leftFoot"), 1);
    EXPECT_LT(TurnOf(done.motion, "head", -75), 1);
  });
}

TEST(AvatarPostureTest, LookingPastStraightDownDoesNotSpinTheBody) {
  const VrPlayer& player = MannequinPlayer();
  const Performance done = player.Act(
      [&](double part) { return Turned(player.ready, 100 * part, kX, player.head, {"head"}); });
  ExpectStanding(done);
  EXPECT_LT(TurnOf(done.motion, "hips"), 5);
}

TEST(AvatarPostureTest, ABowPutsTheHipsBackAndLeavesTheFeet) {
  ForEachPlayer([](const VrPlayer& player) {
    const Performance done = player.Act([&](double part) {
      Trackers bowed = Turned(player.ready, 60 * part, kX, player.stood.At("hips"), {"head"});
      bowed = Shifted(bowed, bowed["head"].place - player.head - kZ * (0.25 * part * player.size),
                      kHands);
      return Shifted(bowed, kZ * (-0.12 * part * player.size));
    });
    ExpectStanding(done);
    // A chibi bows from well under the roots of its legs.
    if (player.stood.At("hips").y() < player.stood.At("leftUpperLeg").y()) return;
    const Vector3d moved = done.motion.poses.back().At("hips") - done.motion.poses[0].At("hips");
    EXPECT_LT(moved.z(), -0.05 * player.size);
    EXPECT_GT(moved.y(), -0.15 * player.size);
  });
}

TEST(AvatarPostureTest, APeekASwayAndACrouchLeaveTheFeet) {
  ForEachPlayer([](const VrPlayer& player) {
    const auto shifted = [&](const Trackers& trackers, const Vector3d& way) {
      return Shifted(trackers, way * player.size);
    };
    const auto peek = [&](double part) {
      return shifted(Turned(player.ready, -16 * part, kZ, player.head, {"head"}),
                     Vector3d(0.2, -0.05, 0) * part);
    };
    const auto sway = [&](double part) {
      return shifted(player.ready, Vector3d(0.04, 0, 0.04) * std::sin(2 * std::numbers::pi * part));
    };
    const auto crouch = [&](double part) {
      return shifted(player.ready, Vector3d(0, -0.6, 0.1) * part);
    };
    ExpectStanding(player.Act(peek, 1, 0.5));
    ExpectStanding(player.Act(sway, 2, 0.5));
    ExpectStanding(player.Act(crouch, 2, 0.5));
  });
}

TEST(AvatarPostureTest, ItLiesDownAndGetsUpWithNothingUnderTheFloor) {
  ForEachPlayer([](const VrPlayer& player) {
    for (const double pitch : {0, 70, -80}) {
      SCOPED_TRACE(pitch);
      // A head with farther to go takes longer.
      const double slow = player.head.y() / (1.57 * player.size);
      const auto script = [&](double seconds) {
        return Lowered(player, Eased(seconds / slow, 0.5, 4.5) - Eased(seconds / slow, 5.5, 9),
                       pitch, 0.25);
      };
      const Performance done =
          Perform(player.avatar, script, {.seconds = 9 * slow + 1.5, .hz = 30, .terrain = Flat()});
      ExpectOverTheFloor(done, pitch < 0 ? slow : 1);
      // One who looks up lies on their back, with the feet ahead.
      const WorldPose& lying = done.motion.poses[std::lround(150 * slow)];
      EXPECT_LT(done.motion.Height(lying.At("hips")), 30);
      EXPECT_EQ(lying.At("leftFoot").z() > player.head.z(), pitch < 0);
      const WorldPose& risen = done.motion.poses.back();
      EXPECT_LT(FootHeight(done.motion, risen, Side::kLeft), 1);
      EXPECT_LT(Level(risen.At("leftFoot") - player.stood.At("leftFoot")).norm(),
                0.15 * player.size);
    }
  });
}

TEST(AvatarPostureTest, OneWhoRisesFromAllFoursKneels) {
  const VrPlayer& player = MannequinPlayer();
  const Performance done = Perform(player.avatar,
                                   [&](double seconds) {
                                     return Lowered(player, Eased(seconds, 0.5, 2.5), 0,
                                                    0.6 + 0.48 * Eased(seconds, 3, 5));
                                   },
                                   {.seconds = 6, .hz = 30, .terrain = Flat()});
  ExpectOverTheFloor(done);
  for (const size_t index : {size_t{78}, done.motion.poses.size() - 1}) {
    const WorldPose& pose = done.motion.poses[index];
    EXPECT_LT(done.motion.Height(pose.At("leftLowerLeg")), 10) << index;
    EXPECT_GT(done.motion.Height(pose.At("hips")), 35) << index;
  }
}

TEST(AvatarPostureTest, ItJumpsWhenThePlayerDoes) {
  const VrPlayer& player = MannequinPlayer();
  // It crouches, springs up, is in the air for half a second, and lands in a crouch.
  const auto jump = [&](double seconds) {
    const double from_top = std::abs(seconds - 1.6);
    const double pushing = std::clamp((from_top - 0.25) / 0.2, 0.0, 1.0);
    const double height = from_top < 0.25 ? 4.9 * (0.25 * 0.25 - from_top * from_top)
                                          : -0.245 * pushing * (2 - pushing);
    return Shifted(player.ready, kY * (height * Eased(from_top, 1, 0.45)));
  };
  const Performance done = Perform(player.avatar, jump, {.seconds = 3, .terrain = Flat()});
  const Motion& motion = done.motion;
  ExpectOnTrackers(done);
  EXPECT_GT(FootHeight(motion, motion.poses[71], Side::kLeft), 30);
  EXPECT_LT(FootHeight(motion, motion.poses.back(), Side::kLeft), 0.5);
  EXPECT_LT(Level(motion.poses.back().At("leftToes") - motion.poses[0].At("leftToes")).norm(),
            0.02);
  EXPECT_LT(Measure(motion).depth, 0.5);
  EXPECT_LT(Leap(motion, kLegJoints), kSteppingLimits.leg_leap);
}

TEST(AvatarPostureTest, AHandToursItsReachOutsideTheTrunk) {
  const VrPlayer& player = MannequinPlayer();
  const JudgedArm arm(player.avatar, Side::kRight);
  const auto place = [&](double seconds) { return arm.Place(ReachTour(seconds / 8) * 0.9); };
  const Performance done = Perform(
      player.avatar,
      [&](double seconds) {
        Trackers trackers = player.ready;
        trackers[arm.hand].place = place(seconds);
        return trackers;
      },
      {.seconds = 8, .terrain = Flat()},
      [&](double, size_t, v1::SessionUpdate& update) {
        update.mutable_targets()->at(arm.hand).clear_rotation();
      });
  ExpectStanding(done);
  EXPECT_LT(LongestMove(done.motion, {arm.elbow}), 4);
}

TEST(AvatarPostureTest, AThumbTurnedDownLiftsTheElbowAndNoRollSnapsTheWrist) {
  const VrPlayer& player = MannequinPlayer();
  const JudgedArm arm(player.avatar, Side::kLeft);
  const Performance done = player.Act(
      [&](double part) {
        Trackers trackers = player.ready;
        trackers[arm.hand].rotation = arm.Pointing(360 * part);
        return trackers;
      },
      4, 0);
  const std::vector<WorldPose>& poses = done.motion.poses;
  EXPECT_GT(poses[poses.size() * 9 / 20].At(arm.elbow).y(), poses[0].At(arm.elbow).y() + 0.03);
  EXPECT_LT(LargestTurn(done.motion, {arm.shoulder, arm.elbow, arm.hand}), 8);
}

}  // namespace
}  // namespace sinew::test

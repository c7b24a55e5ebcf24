// Calibration, more trackers than three, trackers that drop out, and bad input.
#include "tests/solvers/motion/avatar/avatar_cases.h"
#include "tests/support/crowd.h"
#include "tests/support/figures.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

// Trackers that are strapped on anyhow.
class Straps {
 public:
  Straps(unsigned seed, double size) {
    std::mt19937 random(seed);
    for (const std::string& slot : TrackedPoints(10)) {
      const double length = slot.ends_with("Hand") ? 0.02 : slot == "head" ? 0.03 : 0.08;
      straps_[slot] = {RandomDirection(random) * (length * size), RandomRotation(random)};
    }
  }

  Trackers Worn(Trackers trackers) const {
    for (auto& [slot, tracked] : trackers) {
      const Tracked& strap = straps_.at(slot);
      tracked = {tracked.place + tracked.rotation * strap.place, tracked.rotation * strap.rotation};
    }
    return trackers;
  }

 private:
  Trackers straps_;
};

Trackers AtRest(const VrPlayer& player, size_t points, double tall) {
  Trackers trackers = TrackersOf(player.stood, TrackedPoints(points));
  for (auto& [slot, tracked] : trackers) tracked.place *= tall;
  return trackers;
}

v1::SessionUpdate Calibrating(const Trackers& trackers) {
  v1::SessionUpdate update;
  Send(trackers, update);
  update.set_calibrate(true);
  return update;
}

double SizeOf(const Puppet& puppet, const VrPlayer& player) {
  return puppet.pose().Distance("leftUpperLeg", "leftLowerLeg") /
         (player.stood.At("leftUpperLeg") - player.stood.At("leftLowerLeg")).norm();
}

TEST(AvatarCalibrationTest, ItFitsAPlayerOfAnyHeightWhereverTheyStandAndHoweverTheyAreStrapped) {
  ForEachPlayer([](const VrPlayer& player) {
    for (const auto& [points, tall] : {std::pair(size_t{3}, 1.7), {6, 0.8}}) {
      SCOPED_TRACE(points);
      const double cm = tall * player.stood.body().cm;
      const auto person = [&](double seconds) {
        const double part = Eased(seconds, 0.6, 1.6);
        Trackers low = Shifted(AtRest(player, points, tall), kY * (-25 * part * cm),
                               {"head", "leftHand", "rightHand", "hips"});
        low = Turned(low, 40 * part, kY, low["head"].place, {"head"});
        low = Shifted(low, Vector3d(-15, -10, 15) * (part * cm), {"leftHand"});
        low = Shifted(low, Vector3d(15, -10, 15) * (part * cm), {"rightHand"});
        return Shifted(Turned(low, 130, kY, Vector3d::Zero()), {1, 0, -0.5});
      };
      const Straps straps(static_cast<unsigned>(points), player.size * tall);
      const Motion motion =
          Perform(
              player.avatar, [&](double seconds) { return straps.Worn(person(seconds)); },
              {.seconds = 2, .hz = 30, .terrain = Flat()},
              [](double, size_t index, auto& update) { update.set_calibrate(index == 0); })
              .motion;
      for (const auto& [pose, seconds] :
           {std::pair(motion.poses[0], 0), {motion.poses.back(), 2}}) {
        for (const auto& [slot, tracked] : person(seconds)) {
          EXPECT_LT((pose.At(slot) - tracked.place).norm() / cm, 10) << slot;
          EXPECT_LT(Degrees(pose.Rotation(slot), tracked.rotation), 5) << slot;
        }
        EXPECT_LT(std::abs(pose.Sole(Side::kLeft).toe.y()) / cm, 2);
      }
      EXPECT_LT(motion.poses[0].KneeDegrees(Side::kLeft),
                player.stood.KneeDegrees(Side::kLeft) + 15);
      EXPECT_NEAR((motion.poses[0].At("head") - motion.poses.back().At("head")).y() / cm, 25, 1);
    }
  });
}

TEST(AvatarCalibrationTest, TheSizeIsReturnedAndKeptThroughATeleportAndWhileTheSolverIsOff) {
  const VrPlayer& player = MannequinPlayer();
  Puppet puppet(player.avatar);
  v1::SessionUpdate update = Calibrating(AtRest(player, 3, 1.2));
  update.set_global_weight(0);
  EXPECT_NEAR(SizeOf(puppet.Update(update), player), 1, 1e-6);
  update = FromJson<v1::SessionUpdate>(R"({"global_weight": 1, "teleport": true})");
  Send(AtRest(player, 3, 0.7), update);
  const double size = SizeOf(puppet.Update(update), player);
  EXPECT_NEAR(size, 1.2, 0.03);
  for (const std::string bones : {"CORRECTED", "MOVING"}) {
    puppet.Update(R"({"output": {"bones": ")" + bones + R"("}})");
    EXPECT_THAT(puppet.result().pose().scales(), testing::Contains(testing::FloatNear(size, 1e-4)))
        << bones;
  }
}

TEST(AvatarCalibrationTest, ARigWithNoAvatarSaysSo) {
  Puppet puppet(Figure(R"({"humanoid": {}})"));
  puppet.Tick(R"({"updates": [{"id": 1, "calibrate": true}]})");
  EXPECT_THAT(Places(puppet.frame().problems()),
              testing::ElementsAre("no-effect @ updates[0].calibrate"));
}

TEST(AvatarCalibrationTest, TheGuardAllowsACalibratedBodyItsReachAndNoMore) {
  const VrPlayer& player = MannequinPlayer();
  Puppet puppet(With(player.avatar, R"({"guard": {}})"));
  // A small avatar, under a player whose arms are twice as long as its own.
  v1::SessionUpdate update = Calibrating(AtRest(player, 6, 1));
  *update.mutable_root() =
      FromJson<v1::Transform>(R"({"scale": {"x": 0.72, "y": 0.72, "z": 0.72}})");
  EXPECT_EQ(puppet.Update(update).frame().violations_size(), 0);
  update.set_calibrate(false);
  EXPECT_EQ(puppet.Update(update).frame().violations_size(), 0);
  Send(Shifted(AtRest(player, 6, 1), kX * 2, {"leftHand"}), update);
  EXPECT_GT(puppet.Update(update, 1).frame().violations_size(), 0);
}

TEST(AvatarTrackersTest, ElbowsAndKneesGoTowardTheirTrackers) {
  const VrPlayer& player = MannequinPlayer();
  Trackers trackers = Shifted(player.ready, kY * -0.4);
  const auto last_pose = [&] {
    return Perform(player.avatar, [&](double) { return trackers; }, {.seconds = 0.5})
        .motion.poses.back();
  };
  const WorldPose before = last_pose();
  for (const auto& [root, mid, tip] : {std::array{"leftUpperArm", "leftLowerArm", "leftHand"},
                                       {"rightUpperLeg", "rightLowerLeg", "rightFoot"}}) {
    trackers[mid] = Turned(TrackersOf(before, {mid}), -35, before.At(tip) - before.At(root),
                           before.At(tip))[mid];
    const WorldPose after = last_pose();
    EXPECT_THAT(after.At(mid), IsNear(trackers[mid].place, 0.015)) << mid;
    EXPECT_THAT(after.At(tip), IsNear(before.At(tip), 0.002)) << mid;
  }
}

TEST(AvatarTrackersTest, ATrackerThatDropsOutAndReturnsCausesNoPop) {
  const VrPlayer& player = MannequinPlayer();
  const auto walk = [&](double seconds) { return Walking(player, Eased(seconds, 0.5, 5.5)); };
  const PlayOptions options = {.seconds = 4.5, .terrain = Flat()};
  const Motion real = Play(player.avatar, options, [&](double seconds, size_t, auto& update) {
    Send(walk(seconds), update);
  });
  for (const std::string& lost : TrackedPoints(kSanitized ? 2 : 10)) {
    SCOPED_TRACE(lost);
    const auto script = [&](double seconds) {
      Trackers trackers = TrackersOf(real.poses[std::lround(seconds * 60) - 1], TrackedPoints(10));
      trackers = Shifted(trackers, kX * 0.06, {"leftFoot", "leftLowerLeg", "leftLowerArm"});
      if ((seconds > 1.5 && seconds < 1.54) || (seconds > 2.5 && seconds < 2.9))
        trackers.erase(lost);
      return trackers;
    };
    const Performance done = Perform(player.avatar, script, options);
    EXPECT_LT(Leap(done.motion, {"head", "hips", "leftHand", "rightHand"}), 4);
    EXPECT_LT(Leap(done.motion, {"leftLowerArm", "rightLowerArm"}), 6);
    EXPECT_LT(Leap(done.motion, kLegJoints), kSteppingLimits.leg_leap);
    EXPECT_THAT(done.motion.poses.back().At(lost), IsNear(done.sent.back().at(lost).place, 0.07));
  }
}

TEST(AvatarTrackersTest, AnArmWithNoTrackerAndNoAnimationHangs) {
  const VrPlayer& player = MannequinPlayer();
  const auto head = [&](double) { return Trackers{{"head", player.ready.at("head")}}; };
  const WorldPose pose = Perform(player.avatar, head, {.seconds = 0.5}).motion.poses.back();
  EXPECT_LT(Degrees(Vector3d(pose.At("leftHand") - pose.At("leftUpperArm")), -kY), 15);
}

v1::SessionUpdate WildUpdate(std::mt19937& random, int /*tick*/) {
  v1::SessionUpdate update;
  Trackers trackers;
  const Vector3d middle(Uniform(random, -0.3, 0.3), Uniform(random, -0.2, 2), 0);
  for (const std::string& slot : TrackedPoints(10)) {
    if (Chance(random, 0.3)) continue;
    const double far = Chance(random, 0.05) ? 1e6 : Chance(random, 0.1) ? 0 : 0.5;
    trackers[slot] = {middle + RandomDirection(random) * far, RandomRotation(random)};
  }
  Send(trackers, update);
  for (const auto& [slot, tracked] : trackers) {
    if (Chance(random, 0.2)) update.mutable_targets()->at(slot).clear_rotation();
  }
  update.set_calibrate(Chance(random, 0.1));
  update.set_teleport(Chance(random, 0.05));
  update.set_airborne(Chance(random, 0.1));
  update.set_global_weight(static_cast<float>(std::clamp(Uniform(random, -0.3, 3), 0.0, 1.0)));
  return update;
}

TEST(AvatarTrackersTest, NoTrackersBreakIt) {
  Puppet puppet(AsAvatar(Disguised(Figure(), Turn(90, kX), 0.01, 0)));
  std::mt19937 random(1);
  for (int tick = 0; tick < (kSanitized ? 100 : 2000); ++tick) {
    const double dt = std::to_array({0.0, 1e-5, 0.016, 0.016, 0.1, 30.0})[random() % 6];
    ASSERT_EQ(puppet.Update(WildUpdate(random, tick), dt).frame().problems_size(), 0) << tick;
  }
}

TEST(AvatarTrackersTest, ItGivesTheSameBitsEverywhere) {
  ExpectSameBitsEverywhere(AsAvatar(Figure()), WildUpdate,
                           {.sessions = 20, .ticks = kSanitized ? 3 : 10});
}

}  // namespace
}  // namespace sinew::test

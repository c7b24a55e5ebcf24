// Roots that leave the ground, and roots that only seem to.
#include <gmock/gmock.h>

#include "tests/support/motion/gaits.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

v1::Rig WithGrounding(const v1::Rig& rig) {
  return With(rig, R"({"sets": [{"solvers": [{"humanoid": {"grounding": {"foot_lock": {}}}}]}]})");
}

// How far the lower-hanging foot is below where the clip alone has it.
double FeetBehind(const Motion& free, const Motion& grounded, size_t tick) {
  const auto behind = [&](const char* foot) {
    return free.poses[tick].At(foot).y() - grounded.poses[tick].At(foot).y();
  };
  return std::max(behind("leftFoot"), behind("rightFoot")) / free.body().cm;
}

Director Moving(const std::function<Eigen::Vector3d(double seconds)>& root) {
  return [root](double seconds, size_t /*index*/, v1::SessionUpdate& update) {
    *update.mutable_root()->mutable_translation() = ToMessage(root(seconds));
  };
}

TEST(FlightTest, AJumpTakesTheBodyAlongAndLandsWithoutAPop) {
  for (const char* name : {"mannequin idle", "mannequin walk", "mannequin run"}) {
    const Gait& gait = GaitNamed(name);
    for (const auto& [launch, hz] : {std::pair(2.4, 120.0), {3.2, 30.0}, {5.0, 60.0}}) {
      SCOPED_TRACE(testing::Message() << name << " " << launch);
      const Director jump = Moving([&gait, speed = launch](double seconds) {
        const double flown = seconds - 0.3;
        return Eigen::Vector3d(0, std::max(flown * (speed - 4.9 * flown), 0.0),
                               gait.speed * seconds);
      });
      const PlayOptions options = {.seconds = 1.8, .hz = hz, .state = gait.clip, .terrain = Flat()};
      const Motion free = Play(gait.rig, options, jump);
      const Motion grounded = Play(WithGrounding(gait.rig), options, jump);
      for (size_t i = 0; i < free.poses.size(); ++i)
        ASSERT_LT(FeetBehind(free, grounded, i), 12) << i;
      EXPECT_LT(FeetBehind(free, grounded, static_cast<size_t>((0.3 + launch / 9.8) * hz)), 3);
      EXPECT_LT(Measure(grounded).depth, 0.1);
      EXPECT_LT(Leap(grounded, {"hips"}), Leap(free, {"hips"}) + 1.5);
      EXPECT_LT(grounded.poses.back().At("hips").y() - free.poses.back().At("hips").y(), 0.01);
    }
  }
}

TEST(FlightTest, AfterAJumpOnASlopeBothFeetStandOnItAgain) {
  const Gait& idle = GaitNamed("mannequin idle");
  // The root comes to rest a little above the ground.
  const Motion motion = Play(
      WithGrounding(idle.rig), {.seconds = 2, .state = idle.clip, .terrain = Slope(20)},
      Moving([](double seconds) {
        const double flown = seconds - 0.2;
        return Eigen::Vector3d(0, std::max(flown * (3 - 4.9 * flown), flown > 0.3 ? 0.06 : 0), 0);
      }));
  EXPECT_LT(Measure(motion).depth, 0.1);
  EXPECT_GT(motion.Height(motion.poses[30].Sole(Side::kLeft).heel), 35);
  for (const Side side : kSides) {
    EXPECT_NEAR(motion.Height(motion.poses.back().Sole(side).heel), 0, 0.1);
    EXPECT_NEAR(motion.Height(motion.poses.back().Sole(side).toe), 0, 0.1);
  }
}

TEST(FlightTest, ARootALittleOffTheGroundIsNoJumpUntilTheSessionSaysSo) {
  const Gait& idle = GaitNamed("mannequin idle");
  const Director hover = Moving(
      [](double seconds) { return Eigen::Vector3d(0, 0.15 + 0.02 * std::sin(9 * seconds), 0); });
  const PlayOptions options = {.seconds = 4, .state = idle.clip, .terrain = Flat()};
  const Motion motion = Play(WithGrounding(idle.rig), options,
                             [&](double seconds, size_t index, v1::SessionUpdate& update) {
                               hover(seconds, index, update);
                               if (index == 60 || index == 150) update.set_airborne(index == 60);
                             });
  EXPECT_EQ(Measure(motion.Trimmed(0, 3)).planted, 100);
  EXPECT_NEAR(FeetBehind(Play(idle.rig, options, hover), motion, 149), 0, 0.05);
  EXPECT_EQ(Measure(motion.Trimmed(3.2)).planted, 100);
  EXPECT_LT(Leap(motion, {"hips"}), 3);
}

TEST(FlightTest, ARootThatRisesSlowlyTakesTheBodyAlongInTheEnd) {
  const Gait& idle = GaitNamed("mannequin idle");
  const Director rise = Moving([](double seconds) { return Eigen::Vector3d(0, 0.3 * seconds, 0); });
  const PlayOptions options = {.seconds = 2.5, .state = idle.clip, .terrain = Flat()};
  const Motion motion = Play(WithGrounding(idle.rig), options, rise);
  EXPECT_NEAR(FeetBehind(Play(idle.rig, options, rise), motion, 149), 0, 1);
  EXPECT_LT(Leap(motion, {"hips"}), 3);
}

TEST(FlightTest, ARootThatTakesStairsAStepAtATimeDoesNotJoltThePelvis) {
  const Gait& walk = GaitNamed("mannequin walk");
  const Terrain stairs = Stairs(0.15, 0.32, 9);
  const Motion motion =
      Play(WithGrounding(walk.rig), {.seconds = 3.5, .state = walk.clip, .terrain = stairs},
           Moving([&](double seconds) {
             const double z = walk.speed * seconds - 1;
             return Eigen::Vector3d(0, stairs.height(0, z), z);
           }));
  const Measures measures = Measure(motion);
  EXPECT_LT(measures.trunk_leap, 3);
  EXPECT_GT(measures.planted, 75);
  EXPECT_EQ(measures.inside, 0);
}

}  // namespace
}  // namespace sinew::test

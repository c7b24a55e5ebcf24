// A humanoid's head over time, with the default settings.
#include <numbers>

#include "sinew/importers.h"
#include "tests/support/crowd.h"
#include "tests/support/motion/smooth_paths.h"
#include "tests/support/paths.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

// The top speed is 400 degrees a second. Making up for where the body moves the head adds a little.
constexpr double kFastestHead = 420;

v1::Rig Watching(const v1::Rig& body, const std::string& look = "", const std::string& set = "") {
  return With(body,
              R"({"sets": [{)" + set + R"("solvers": [{"humanoid": {"look": {)" + look + "}}}]}]}");
}

const v1::Rig& StillMannequin() {
  static const v1::Rig kRig = WithClips(Mannequin(), {});
  return kRig;
}

// The mannequin, and those of the public files that are there.
const std::vector<v1::Rig>& Bodies() {
  static const std::vector<v1::Rig> kBodies = [] {
    std::vector<v1::Rig> bodies = {StillMannequin()};
    for (const char* file : {"Rogue.glb", "CesiumMan.glb", "cryptovoxels.vrm"}) {
      if (!std::filesystem::exists(AssetPath(file))) continue;
      bodies.push_back(WithClips(ReadRig(AssetPath(file)).value().rig, {}));
    }
    return bodies;
  }();
  return kBodies;
}

Vector3d HeadOf(const v1::Rig& rig) {
  const auto body = JudgedBody::Of(rig);
  return WorldPose(body, body->Root(Vector3d::Zero())).At("head");
}

Vector3d Toward(double yaw, double pitch) {
  return Turn(yaw, {0, 1, 0}) * Turn(-pitch, {1, 0, 0}) * Vector3d(0, 0, 1);
}

double PitchOf(const Vector3d& direction) { return 90 - Degrees(direction, Vector3d(0, 1, 0)); }

double YawOf(const WorldPose& pose) {
  return std::atan2(pose.Facing("head").x(), pose.Facing("head").z()) * 180 / std::numbers::pi;
}

double GazeMiss(const WorldPose& pose, const Vector3d& target) {
  return Degrees(pose.Facing("head"), Vector3d(target - pose.At("head")));
}

double FastestTurn(const Motion& motion) { return LargestTurn(motion, {"head"}) * motion.hz; }

// In degrees a second, each second.
double HardestAcceleration(const Motion& motion) {
  double hardest = 0;
  double speed = 0;
  for (size_t i = 1; i < motion.poses.size(); ++i) {
    const double next =
        Degrees(motion.poses[i - 1].Rotation("head"), motion.poses[i].Rotation("head")) * motion.hz;
    hardest = std::max(hardest, std::abs(next - std::exchange(speed, next)) * motion.hz);
  }
  return hardest;
}

// The slot is filled from 0.2 s, jumps at 0.9 s and is cleared at 1.6 s.
Director Glances(const Vector3d& first, const Vector3d& second) {
  return [=](double t, size_t, v1::SessionUpdate& update) {
    if (t > 0.2001 && t < 1.6001) {
      SetTarget("look", t < 0.9001 ? first : second, update);
    } else {
      update.add_clear_targets("look");
    }
  };
}

TEST(GazeTest, ATargetThatPassesBehindKeepsTheHeadLevelAndAtAHumanSpeed) {
  for (const v1::Rig& body : Bodies()) {
    const Vector3d head = HeadOf(body);
    for (const auto& [pitch, way, hz] : {std::tuple(-8, 1, 60.0), {25, -1, 20.0}, {0, 1, 144.0}}) {
      const Vector3d start = Toward(0, pitch);
      const double rate = 120 * way;
      const Motion motion =
          Play(Watching(body), {.seconds = 3, .hz = hz},
               [&](double t, size_t, v1::SessionUpdate& update) {
                 SetTarget("look", head + Turn(rate * t, {0, 1, 0}) * start * 9, update);
               });
      EXPECT_LT(FastestTurn(motion), kFastestHead);
      const Vector3d side = Vector3d::UnitY().cross(motion.body().forward);
      for (const WorldPose& pose : motion.poses) {
        ASSERT_NEAR(PitchOf(pose.Facing("head")), pitch, 1);
        ASSERT_NEAR(PitchOf(pose.Carried("head", side)), 0, 0.05);
        ASSERT_LT(std::abs(YawOf(pose)), 90.05);
      }
    }
  }
}

TEST(GazeTest, AGlanceEasesInAndOutArrivesAndComesBackBitForBit) {
  for (const v1::Rig& body : Bodies()) {
    const Vector3d first = HeadOf(body) + 3 * Toward(55, 15);
    const Vector3d second = HeadOf(body) + 2 * Toward(-70, -30);
    for (const double hz : {20, 60, 144}) {
      const Motion motion =
          Play(Watching(body), {.seconds = 2.2, .hz = hz}, Glances(first, second));
      EXPECT_LT(FastestTurn(motion), kFastestHead);
      EXPECT_GT(FastestTurn(motion), 300);
      EXPECT_LT(HardestAcceleration(motion), 4000);
      EXPECT_LT(GazeMiss(motion.poses[std::lround(0.8 * hz)], first), 0.01);
      EXPECT_LT(GazeMiss(motion.poses[std::lround(1.5 * hz)], second), 0.01);
      EXPECT_TRUE(motion.poses.back().locals() == motion.poses.front().locals());
    }
  }
}

TEST(GazeTest, AGlanceTakesTheSamePathAtAnyRate) {
  const Director direct = Glances({2, 2, 2}, {-3, 1, -1});
  const Motion fast = Play(Watching(StillMannequin()), {.seconds = 2.2, .hz = 120}, direct);
  for (const size_t ratio : {2, 4}) {
    const Motion slow = Play(Watching(StillMannequin()),
                             {.seconds = 2.2, .hz = 120 / static_cast<double>(ratio)}, direct);
    for (size_t i = 0; i < slow.poses.size(); ++i) {
      ASSERT_LT(
          Degrees(slow.poses[i].Rotation("head"), fast.poses[(i + 1) * ratio - 1].Rotation("head")),
          0.1);
    }
  }
}

TEST(GazeTest, ItMeetsAMovingTargetExactlyWhileTheBodyRunsAndTurnsUnderIt) {
  const v1::Rig rig = Watching(WithClips(Mannequin(), {"walk", "run"}));
  const auto body = JudgedBody::Of(rig);
  const auto root = [](double t) { return Vector3d(0, 0, 2 * t); };
  const auto target = [&](double t) {
    return Vector3d(root(t) + Vector3d(0, 1.5, 0) +
                    1.2 * Toward(100 * t - 70, 20 * std::sin(3 * t)));
  };
  for (const char* gait : {"walk", "run"}) {
    for (const double hz : {30, 120}) {
      const Motion motion = Play(rig, {.seconds = 2, .hz = hz, .state = gait},
                                 [&](double t, size_t, v1::SessionUpdate& update) {
                                   *update.mutable_root() = body->Root(root(t), 35 * t);
                                   SetTarget("look", target(t), update);
                                 });
      for (size_t i = 0; i < motion.poses.size(); ++i) {
        ASSERT_LT(GazeMiss(motion.poses[i], target(static_cast<double>(i + 1) / hz)), 0.01)
            << gait << " at " << hz << " Hz, tick " << i;
      }
    }
  }
}

TEST(GazeTest, ItCatchesUpWithATargetThatIsAlreadyMoving) {
  const auto target = [](double t) {
    return Vector3d(Vector3d(0, 1.6, 0) + 4 * Toward(90 * t - 80, 10));
  };
  const Motion motion = Play(Watching(StillMannequin()), {.seconds = 1.5},
                             [&](double t, size_t index, v1::SessionUpdate& update) {
                               if (index > 0) SetTarget("look", target(t), update);
                             });
  for (size_t i = 30; i < motion.poses.size(); ++i) {
    ASSERT_LT(GazeMiss(motion.poses[i], target(static_cast<double>(i + 1) / 60)), 0.01) << i;
  }
}

TEST(GazeTest, OverAWalkItComesBackToTheClipBitForBit) {
  const v1::Rig walker = WithClips(Mannequin(), {"walk"});
  const PlayOptions options = {.seconds = 2.3, .state = "walk"};
  const Motion clip = Play(walker, options);
  for (const char* look : {"", R"("halfLifeSeconds": 0.1)"}) {
    const Motion motion = Play(Watching(walker, look), options, Glances({2, 2, 2}, {-3, 1, -1}));
    EXPECT_LT(FastestTurn(motion), kFastestHead + FastestTurn(clip));
    EXPECT_TRUE(motion.poses.back().locals() == clip.poses.back().locals());
  }
}

TEST(GazeTest, ATargetThatSwaysBehindLeavesTheHeadOnOneShoulder) {
  const Motion motion = Play(Watching(StillMannequin()), {.seconds = 2},
                             [](double t, size_t, v1::SessionUpdate& update) {
                               SetTarget("look", {-0.5 * std::cos(6 * t), 1.6, -3}, update);
                             });
  for (const WorldPose& pose : motion.poses) ASSERT_NEAR(YawOf(pose), -90, 0.01);
}

TEST(GazeTest, ARootThatSnapsRoundCarriesTheHeadWhichThenTurnsBack) {
  const auto body = JudgedBody::Of(StillMannequin());
  const Vector3d target(0, 1.6, 5);
  const Motion motion = Play(Watching(StillMannequin()), {.seconds = 1},
                             [&](double, size_t index, v1::SessionUpdate& update) {
                               *update.mutable_root() = body->Root({0, 0, 0}, index < 9 ? 0 : 80);
                               SetTarget("look", target, update);
                             });
  EXPECT_GT(YawOf(motion.poses[9]), 78);
  EXPECT_LT(GazeMiss(motion.poses.back(), target), 0.01);
}

TEST(GazeTest, ASetsFadesEndOnTheTargetAndOnTheIncomingPose) {
  const Vector3d target(3, 2, 1);
  const Motion motion =
      Play(Watching(StillMannequin(), "", R"("fadeInSeconds": 0.3, "fadeOutSeconds": 0.3,)"),
           {.seconds = 2}, [&](double t, size_t, v1::SessionUpdate& update) {
             SetTarget("look", target, update);
             update.set_global_weight(t > 0.2 && t < 1.2 ? 1 : 0);
           });
  EXPECT_LT(FastestTurn(motion), 720);
  EXPECT_LT(GazeMiss(motion.poses[65], target), 0.01);
  EXPECT_TRUE(motion.poses.back().locals() == motion.poses.front().locals());
}

TEST(GazeTest, ANewOrTeleportedSessionStartsOnItsTargetAndNoTimeMovesNothing) {
  Puppet puppet(Watching(StillMannequin()));
  EXPECT_TRUE(puppet.Aim("look", {3, 2, 1}).solver().arrived());
  EXPECT_FALSE(puppet.Aim("look", {-3, 2, 1}).solver().arrived());
  EXPECT_THAT(puppet.solver().status(), testing::HasSubstr("no farther in one tick"));
  const std::string turning = Bits(puppet.result().pose());
  EXPECT_EQ(Bits(puppet.Update("{}", 0).result().pose()), turning);
  EXPECT_TRUE(puppet.Update(R"({"teleport": true})").solver().arrived());
  EXPECT_TRUE(puppet.Aim("look", {3, 1, 1}, 1e6).solver().arrived());
}

TEST(GazeTest, ATopSpeedOfZeroLooksAtOnce) {
  Puppet puppet(Watching(StillMannequin(), R"("maxSpeedDegrees": 0)"));
  const std::string rest = Bits(puppet.Update("{}").result().pose());
  EXPECT_TRUE(puppet.Aim("look", {3, 2, 1}).solver().arrived());
  EXPECT_TRUE(puppet.Aim("look", {-3, 2, 1}).solver().arrived());
  EXPECT_EQ(Bits(puppet.Update(R"({"clearTargets": ["look"]})").result().pose()), rest);
}

TEST(GazeTest, ItGivesTheSameBitsEverywhere) {
  for (const char* look : {"", R"("halfLifeSeconds": 0.05)"}) {
    ExpectSameBitsEverywhere(Watching(StillMannequin(), look),
                             [](std::mt19937& random, int) {
                               v1::SessionUpdate update;
                               update.set_global_weight(Chance(random, 0.1) ? 0 : 1);
                               if (Chance(random, 0.2)) {
                                 update.add_clear_targets("look");
                               } else if (Chance(random, 0.4)) {
                                 SetTarget("look", Wander(random, 3).At(0), update);
                               }
                               return update;
                             },
                             {.sessions = 20, .ticks = 10});
  }
}

}  // namespace
}  // namespace sinew::test

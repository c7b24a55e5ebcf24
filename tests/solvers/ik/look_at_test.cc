#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

// A spine, a neck and a head, which is at the origin unless it leans forward.
v1::Rig WatcherRig(const std::string& settings = "", double lean = 0) {
  v1::Rig rig = LineOfBones({{0, 0.3, 0}, {0, 0.2, lean}});
  rig.mutable_bones(0)->mutable_rest()->mutable_translation()->set_y(-0.5);
  return With(rig, R"({"sets": [{"solvers": [{"lookAt": {)" + settings +
                       R"("root": "j0", "tip": "j2", "target": "t"}}]}]})");
}

Vector3d GazeOf(const Puppet& watcher) { return watcher.pose().Rotation("j2") * Vector3d::UnitZ(); }
double RollOf(const Puppet& watcher) {
  return (watcher.pose().Rotation("j2") * Vector3d::UnitX()).y();
}
double YawOf(const Puppet& watcher) {
  return std::atan2(GazeOf(watcher).x(), GazeOf(watcher).z()) * 180 / std::numbers::pi;
}

TEST(LookAtTest, TheBodySharesItsPartOfTheTurnAndTheHeadDoesTheRest) {
  Puppet watcher(WatcherRig());
  const Oracle pose = watcher.Aim("t", Turn(60, {0, 1, 0}) * Vector3d(0, 0, 2)).pose();
  for (const auto& [bone, degrees] : {std::pair{"j0", 9}, {"j1", 18}, {"j2", 60}}) {
    EXPECT_LT(Degrees(pose.Rotation(bone), Turn(degrees, {0, 1, 0})), 0.001) << bone;
  }
  EXPECT_TRUE(watcher.solver().arrived());
  EXPECT_FALSE(watcher.solver().clamped());
}

TEST(LookAtTest, ATargetBehindIsClampedWithoutRollAndDeadBehindPicksOneSide) {
  for (const double lean : {0.0, 0.1}) {
    Puppet watcher(WatcherRig(R"("clampDegrees": 70,)", lean));
    for (const double x : {0.01, 0.0}) {
      EXPECT_THAT(GazeOf(watcher.Aim("t", {x, 0, -1})), IsAt(0.9397, 0, 0.3420, 2e-4));
      EXPECT_NEAR(RollOf(watcher), 0, 1e-4);
      EXPECT_TRUE(watcher.solver().clamped());
    }
    EXPECT_NEAR(YawOf(watcher.Aim("t", {-0.01, 0, -1})), -70, 0.01);
  }
}

TEST(LookAtTest, TheHeadStaysLevelAndMeetsANearTargetThoughTheBodyMovesIt) {
  Puppet watcher(WatcherRig(R"("clampDegrees": 180, "bodyWeight": 0.6,)", 0.1));
  for (const Vector3d& target :
       {Vector3d(0.6, 0.5, 0.2), Vector3d(-1, -0.7, 0.3), Vector3d(0.3, 0.5, -1)}) {
    watcher.Aim("t", target);
    EXPECT_LT(Degrees(GazeOf(watcher), target - watcher.Position("j2")), 0.001);
    EXPECT_NEAR(RollOf(watcher), 0, 1e-5);
    EXPECT_GT((watcher.pose().Rotation("j2") * Vector3d::UnitY()).y(), 0);
  }
}

TEST(LookAtTest, TheHeadDoesNotSpinAsATargetPassesOverIt) {
  Puppet watcher(WatcherRig(R"("bodyWeight": 0,)"));
  Eigen::Quaterniond last = watcher.Aim("t", {-0.5, 1, 0.001}).pose().Rotation("j2");
  for (int step = -49; step <= 50; ++step) {
    const Eigen::Quaterniond next = watcher.Aim("t", {0.01 * step, 1, 0.001}).pose().Rotation("j2");
    EXPECT_LT(Degrees(next, std::exchange(last, next)), 5);
  }
}

TEST(LookAtTest, TheClampIsMeasuredFromTheIncomingGaze) {
  Puppet watcher(WatcherRig(R"("clampDegrees": 30,)"));
  watcher.Update(R"({"pose": {"named": {"j1": {"rotation": )" + Json(Turn(40, {0, 1, 0})) + "}}}}");
  EXPECT_NEAR(YawOf(watcher.Aim("t", {1, 0, 0})), 70, 0.001);
  EXPECT_NEAR(watcher.solver().degrees_left(), 20, 0.001);
  EXPECT_EQ(watcher.solver().outcome(), v1::SolverDiagnostics::LIMITED);
}

TEST(LookAtTest, YawAndPitchAreClampedApart) {
  Puppet watcher(WatcherRig(R"("clampDegrees": 50, "clampPitchDegrees": 20,)"));
  const auto toward = [](double yaw, double pitch) {
    return Vector3d(Turn(yaw, {0, 1, 0}) * Turn(-pitch, {1, 0, 0}) * Vector3d::UnitZ());
  };
  for (const double yaw : {-175, -60, 10, 49, 120}) {
    for (const double pitch : {-70, -10, 0, 19, 45}) {
      watcher.Aim("t", 1e4 * toward(yaw, pitch));
      EXPECT_LT(Degrees(GazeOf(watcher),
                        toward(std::clamp(yaw, -50.0, 50.0), std::clamp(pitch, -20.0, 20.0))),
                0.002);
      EXPECT_NEAR(RollOf(watcher), 0, 1e-5);
      EXPECT_EQ(watcher.solver().clamped(), std::abs(yaw) > 50 || std::abs(pitch) > 20);
    }
  }
}

TEST(LookAtTest, AClampedHeadDoesNotLeapAsATargetPassesOverIt) {
  Puppet watcher(WatcherRig(R"("clampDegrees": 60, "bodyWeight": 0,)"));
  Eigen::Quaterniond last = watcher.Aim("t", {0.001, 1, 0.5}).pose().Rotation("j2");
  for (int step = 49; step >= -50; --step) {
    const Eigen::Quaterniond next = watcher.Aim("t", {0.001, 1, 0.01 * step}).pose().Rotation("j2");
    EXPECT_LT(Degrees(next, std::exchange(last, next)), 3);
  }
}

TEST(LookAtTest, TheHeadStaysLevelOnABodyThatLeans) {
  v1::Rig rig = WatcherRig();
  rig.mutable_sets(0)->mutable_solvers(0)->mutable_look_at()->set_root("j1");
  Puppet watcher(rig);
  watcher.Update(R"({"pose": {"named": {"j0": {"rotation": )" + Json(Turn(40, {1, 0, 0})) + "}}}}");
  EXPECT_THAT(GazeOf(watcher.Aim("t", {1e3, 0, -1e5})), IsAt(1, 0, 0, 1e-4));
  EXPECT_NEAR(RollOf(watcher), 0, 1e-5);
}

TEST(LookAtTest, AHeadThatFacesTheSkyTurnsAboutItsOwnUp) {
  Puppet watcher(WatcherRig(R"("bodyWeight": 0,)"));
  const Eigen::Quaterniond lying = Turn(-90, {1, 0, 0});
  watcher.Update(R"({"pose": {"named": {"j0": {"rotation": )" + Json(lying) + "}}}}");
  const Eigen::Quaterniond turned = lying * Turn(50, {0, 1, 0}) * Turn(20, {1, 0, 0});
  watcher.Aim("t", watcher.Position("j2") + turned * Vector3d::UnitZ());
  EXPECT_LT(Degrees(watcher.pose().Rotation("j2"), turned), 0.002);
}

TEST(LookAtTest, WithAHalfLifeItComesRoundTheFrontAtTheSamePaceAtAnyTickRate) {
  for (const int rate : {30, 60, 120}) {
    Puppet watcher(WatcherRig(R"("clampDegrees": 70, "halfLifeSeconds": 0.1,)"));
    EXPECT_NEAR(YawOf(watcher.Aim("t", {0.01, 0, -1})), 70, 0.01);
    for (const double yaw : {0, -35}) {
      for (int tick = 0; tick < rate / 10; ++tick) watcher.Aim("t", {-0.01, 0, -1}, 1.0 / rate);
      EXPECT_NEAR(YawOf(watcher), yaw, 0.01);
    }
  }
}

TEST(LookAtTest, AfterIdlingItTurnsFromTheIncomingGaze) {
  for (const char* idle : {R"({"clearTargets": ["t"]})", R"({"globalWeight": 0})"}) {
    Puppet watcher(WatcherRig(R"("halfLifeSeconds": 0.1,)"));
    watcher.Aim("t", {-1, 0, 1}).Update(idle);
    watcher.Update(R"({"globalWeight": 1, "targets": {"t": {"position": {"x": 1, "z": 1}}}})", 0.1);
    EXPECT_NEAR(YawOf(watcher), 22.5, 0.01);
  }
}

TEST(LookAtTest, AnyAxisMeetsTheTargetOnAnySkeleton) {
  ForSeeds(60, [](std::mt19937& random) {
    const Vector3d axis = RandomDirection(random);
    const bool shear = Chance(random, 0.3);
    Puppet watcher(
        With(RandomSkeleton(random, 3, shear),
             R"({"sets": [{"solvers": [{"lookAt": {"root": "j0", "tip": "j3", "target": "t",
                            "clampDegrees": 180, "axis": )" +
                 Json(axis) + "}}]}]}"));
    const Vector3d target = 5 * RandomDirection(random);
    const Eigen::Affine3d before = watcher.Update("{}").pose().World("j3");
    if (Degrees(before.linear() * axis, target - before.translation()) > 150) return;
    const Eigen::Affine3d head = watcher.Aim("t", target).pose().World("j3");
    EXPECT_LT(Degrees(head.linear() * axis, target - head.translation()), 0.002);
  });
}

}  // namespace
}  // namespace sinew::test

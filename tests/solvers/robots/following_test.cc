// Ranges past a turn, top speeds, and a direction with a free roll.
#include <algorithm>

#include "absl/strings/str_format.h"
#include "tests/solvers/robots/machine.h"
#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

v1::SessionUpdate WristAt(double degrees) {
  return Wrist(0, 0).Toward({{"wrist", degrees * kRadiansPerDegree}});
}

double WristDegrees(const v1::SessionResult& result) {
  return Reported(result.sets(0).solvers(0)).at("wrist") / kRadiansPerDegree;
}

// Returns the angle that is reported at the end.
double Lead(Puppet& wrist, int from, int to) {
  for (int at = from; at != to; at += from < to ? 10 : -10) wrist.Update(WristAt(at));
  return WristDegrees(wrist.Update(WristAt(to)).result());
}

// Rolls an update's target about its own `axis`.
v1::SessionUpdate Rolled(v1::SessionUpdate update, double degrees, const Eigen::Vector3d& axis) {
  v1::Quat& rotation = *(*update.mutable_targets())["t"].mutable_rotation();
  rotation = ToMessage(ToEigen(rotation) * Turn(degrees, axis));
  return update;
}

Machine FiveAxisDrill() {
  return Machine({{"j1", "base", "revolute", {0, 0, 0.1}},
                  {"j2", "j1", "revolute", {0, 0, 0.1}, {0, 1, 0}, -2, 2},
                  {"j3", "j2", "revolute", {0, 0, 0.3}, {0, 1, 0}, -2.6, 2.6},
                  {"j4", "j3", "revolute", {0, 0, 0.15}},
                  {"j5", "j4", "revolute", {0, 0, 0.15}, {0, 1, 0}, -2, 2},
                  {.link = "tool", .parent = "j5", .xyz = {0, 0, 0.08}, .rpy = {0, 0.5, 0}}});
}

class FollowingTest : public testing::TestWithParam<const char*> {
 protected:
  static std::string Method() { return absl::StrFormat(R"("method": "%s",)", GetParam()); }
  static std::string FromLast() { return Method() + R"("startFrom": "LAST_SOLUTION",)"; }
};

INSTANTIATE_TEST_SUITE_P(Robots, FollowingTest, testing::Values("CCD", "FABRIK", "DLS"),
                         [](const auto& test) { return std::string(test.param); });

TEST_P(FollowingTest, AWideHingeWindsToEachStopAndNoFarther) {
  for (const auto& [low, high] : {std::pair(-350, 350), {-180, 180}, {0, 720}, {-1000, 100}}) {
    Puppet wrist(Wrist(low, high).Rig(FromLast()));
    EXPECT_NEAR(Lead(wrist, 0, high - 10), high - 10, 0.3);
    EXPECT_NEAR(Lead(wrist, high, high + 50), high, 0.001);
    EXPECT_TRUE(wrist.solver().clamped());
    EXPECT_NEAR(Lead(wrist, high + 50, low - 50), low, 0.001);
    Wrist(low, high).ExpectPossible(wrist);
  }
}

TEST_P(FollowingTest, ForATargetThatLeapsAWideHingeTakesTheNearestLegalTurn) {
  Puppet wrist(Wrist(-350, 350).Rig(FromLast()));
  Lead(wrist, 0, 200);
  EXPECT_NEAR(WristDegrees(wrist.Update(WristAt(310)).result()), 310, 0.3);
  EXPECT_NEAR(WristDegrees(wrist.Update(WristAt(420)).result()), 60, 0.3);
}

TEST_P(FollowingTest, FromTheIncomingPoseAnAngleGoesOnForAsLongAsItsRangeDoes) {
  Puppet wrist(Wrist(-400, 400).Rig(Method()));
  EXPECT_NEAR(Lead(wrist, 0, 390), 390, 0.3);
  EXPECT_NEAR(Lead(wrist, 390, 420), 60, 0.3);
}

TEST_P(FollowingTest, AHingeWithNoStopsCountsItsTurns) {
  Puppet wrist(Wrist(-1e9, 1e9).Rig(FromLast()));
  EXPECT_NEAR(Lead(wrist, 0, 1000), 1000, 0.3);
}

TEST_P(FollowingTest, WholeTurnsOutlastASnapshotButNotATeleport) {
  auto description = FromJson<v1::Scene>(R"({"output": {"diagnostics": true}})");
  (*description.mutable_rigs())["wrist"] = Wrist(-700, 700).Rig(FromLast());
  std::unique_ptr<Scene> scene = MakeScene(description);
  Step(*scene, R"({"spawn": [{"id": 1, "rig": "wrist"}]})");
  const auto turn_to = [&](int degrees, bool teleport) {
    v1::Tick tick;
    (*tick.add_updates() = WristAt(degrees)).set_id(1);
    tick.mutable_updates(0)->set_teleport(teleport);
    return WristDegrees(Step(*scene, tick).sessions(0));
  };
  for (int degrees = 0; degrees <= 600; degrees += 10) turn_to(degrees, false);
  scene = *Scene::Restore(*scene->Snapshot());
  EXPECT_NEAR(turn_to(610, false), 610, 0.3);
  EXPECT_NEAR(turn_to(620, true), -100, 0.3);
}

TEST_P(FollowingTest, AWideHingeFadesOutBackThroughItsTurns) {
  Puppet wrist(Wrist(-700, 700).Rig(FromLast()));
  Lead(wrist, 0, 600);
  for (int tenths = 9; tenths >= 0; --tenths) {
    wrist.Update(absl::StrFormat(R"({"globalWeight": %g})", tenths * 0.1));
    EXPECT_NEAR(WristDegrees(wrist.result()), 60 * tenths, 0.3);
    Wrist(-700, 700).ExpectPossible(wrist);
  }
}

TEST_P(FollowingTest, NoJointIsFasterThanItsFigureAndTheSlowestIsAsFast) {
  const Machine machine({{.link = "lift",
                          .parent = "base",
                          .type = "prismatic",
                          .lower = 0.1,
                          .upper = 0.6,
                          .velocity = 0.5},
                         {.link = "waist", .parent = "lift", .type = "continuous", .velocity = 2},
                         {.link = "arm",
                          .parent = "waist",
                          .type = "revolute",
                          .xyz = {0.3, 0, 0},
                          .lower = 0.3,
                          .upper = 2.5,
                          .velocity = 3},
                         {.link = "fan",
                          .parent = "base",
                          .type = "continuous",
                          .leader = "arm",
                          .multiplier = 4,
                          .velocity = 6},
                         {.link = "tool", .parent = "arm", .xyz = {0.3, 0, 0}}});
  const Positions speeds = {{"lift", 0.5}, {"waist", 2}, {"arm", 1.5}};
  Puppet puppet(machine.Rig(FromLast() + R"("limitSpeed": true, "iterations": 100,)"));
  // With no target yet, it stands in the legal pose that is nearest to rest.
  machine.ExpectPossible(puppet.Update("{}"));
  EXPECT_NEAR(Reported(puppet.solver()).at("lift"), 0.1, 1e-6);

  for (const Positions& goal : {Positions{{"lift", 0.15}, {"waist", 2.5}, {"arm", 1}},
                                {{"lift", 0.6}, {"waist", 3.5}, {"arm", 1.2}},
                                {{"lift", 0.5}, {"waist", 3.4}, {"arm", 2.4}}}) {
    for (int tick = 0; tick == 0 || !puppet.solver().arrived(); ++tick) {
      ASSERT_LT(tick, 40);
      const double dt = tick % 2 == 0 ? 0.03 : 0.09;
      const Positions before = Reported(puppet.solver());
      machine.ExpectPossible(puppet.Update(machine.Toward(goal), dt));
      double busiest = 0;
      for (const auto& [link, speed] : speeds) {
        busiest = std::max(
            busiest, std::abs(Reported(puppet.solver()).at(link) - before.at(link)) / (speed * dt));
      }
      EXPECT_LT(busiest, 1.001);
      if (puppet.solver().arrived()) break;
      EXPECT_GT(busiest, 0.999);
      EXPECT_EQ(puppet.solver().outcome(), v1::SolverDiagnostics::PARTIAL);
    }
  }
}

TEST_P(FollowingTest, AtALimitedSpeedItStandsWithoutATargetAndStartsAgainAfterWeight0) {
  Puppet wrist(Wrist(-350, 350).Rig(FromLast() + R"("limitSpeed": true,)"));
  const double step = 0.1 / kRadiansPerDegree;
  EXPECT_NEAR(WristDegrees(wrist.Update(WristAt(90), 0.1).result()), step, 0.001);
  EXPECT_NEAR(WristDegrees(wrist.Update(R"({"clearTargets": ["t"]})").result()), step, 0.001);
  EXPECT_EQ(wrist.solver().outcome(), v1::SolverDiagnostics::WAITING);
  EXPECT_NEAR(WristDegrees(wrist.Update(WristAt(90), 0.1).result()), 2 * step, 0.001);
  EXPECT_EQ(WristDegrees(wrist.Update(R"({"globalWeight": 0})").result()), 0);
  EXPECT_NEAR(WristDegrees(wrist.Update(R"({"globalWeight": 1})", 0.1).result()), step, 0.001);
}

TEST_P(FollowingTest, ABallJointHasATopSpeedToo) {
  Puppet lever(With(LineOfBones({{1, 0, 0}}),
                    R"({"joints": [{"bone": "j0", "maxSpeed": 90}],
      "sets": [{"solvers": [{"chain": {)" +
                        FromLast() + R"("limitSpeed": true, "tip": "j1", "target": "t"}}]}]})"));
  EXPECT_NEAR(Degrees(lever.Aim("t", {0, 0.6, 0.8}, 0.5).pose().LocalRotation("j0")), 45, 0.001);
  EXPECT_TRUE(lever.Update("{}", 0.6).solver().arrived());
}

TEST_P(FollowingTest, AFadeFromARestPoseOutsideTheLimitsIsLegalAllTheWay) {
  const Machine machine = Wrist(40, 120);
  Puppet wrist(machine.Rig(FromLast()));
  v1::SessionUpdate update = WristAt(100);
  update.set_global_weight(0.25F);
  machine.ExpectPossible(wrist.Update(update));
  EXPECT_NEAR(WristDegrees(wrist.result()), 55, 0.1);
}

TEST_P(FollowingTest, BallJointsPointAnAxisUnderAnyScalesAndMirrors) {
  ForSeeds(12, [&](std::mt19937& random) {
    const Eigen::Vector3d axis = RandomDirection(random);
    const v1::Rig rig =
        With(RandomSkeleton(random, 4, false),
             R"({"sets": [{"solvers": [{"chain": {)" + Method() +
                 R"("iterations": 100, "root": "j0", "tip": "j4", "target": "t", "matchAxis": )" +
                 Json(axis) + "}}]}]}");
    v1::SessionUpdate posed;
    for (const char* bone : {"j0", "j1", "j2", "j3"}) {
      *(*posed.mutable_pose()->mutable_named())[bone].mutable_rotation() =
          ToMessage(Oracle(rig).LocalRotation(bone) * Turn(10, RandomDirection(random)));
    }
    posed.mutable_output()->add_world("j4");
    const v1::Transform tip = Puppet(rig).Update(posed).result().world().at("j4");
    v1::SessionUpdate update;
    *(*update.mutable_targets())["t"].mutable_position() = tip.translation();
    *(*update.mutable_targets())["t"].mutable_rotation() = tip.rotation();
    Puppet puppet(rig);
    const Eigen::Affine3d reached = puppet.Update(update).pose().World("j4");
    const Eigen::Affine3d wanted = Oracle(rig).Lay(posed.pose()).World("j4");
    const double degrees =
        Degrees(Eigen::Vector3d(reached.linear() * axis), Eigen::Vector3d(wanted.linear() * axis));
    EXPECT_LT(degrees, 0.1);
    EXPECT_NEAR(puppet.solver().degrees_left(), degrees, 0.01);
    EXPECT_TRUE(puppet.solver().arrived());
  });
}

TEST(MatchAxisTest, FiveAxesMeetAPointAndADirectionAtAnyRoll) {
  const Machine machine = FiveAxisDrill();
  const Eigen::Vector3d axis = {0.6, 0, 0.8};
  Puppet drill(machine.Rig(R"("method": "DLS", "matchAxis": {"x": 3, "z": 4},)"));
  ForSeeds(40, [&](std::mt19937& random) {
    const Positions goal = machine.RandomPositions(random);
    drill.Update(Rolled(machine.Toward(goal), Uniform(random, -180, 180), axis));
    const Eigen::Affine3d got = machine.Place("tool", Reported(drill.solver()));
    const Eigen::Affine3d wanted = machine.Place("tool", goal);
    EXPECT_LE((got.translation() - wanted.translation()).norm(), 0.001);
    EXPECT_LE((got.linear() * axis - wanted.linear() * axis).norm(), 0.001);
    EXPECT_EQ(drill.solver().outcome(), v1::SolverDiagnostics::ARRIVED);
  });
}

TEST(MatchAxisTest, ATargetThatOnlyRollsMovesNothing) {
  const Machine machine = FiveAxisDrill();
  Puppet drill(
      machine.Rig(R"("method": "DLS", "startFrom": "LAST_SOLUTION", "matchAxis": {"z": 1},)"));
  const v1::SessionUpdate update = machine.Toward({{"j1", 1}, {"j2", 0.5}, {"j3", 1}, {"j5", 1}});
  const Positions first = Reported(drill.Update(update).solver());
  for (const double roll : {20, 130, -70}) {
    for (const auto& [link, position] :
         Reported(drill.Update(Rolled(update, roll, {0, 0, 1})).solver())) {
      EXPECT_NEAR(position, first.at(link), 0.01);
    }
    EXPECT_TRUE(drill.solver().arrived());
  }
}

}  // namespace
}  // namespace sinew::test

// What only DLS does. chain_test.cc has what it shares with the other methods.
#include <array>
#include <numbers>

#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

using SixAngles = std::array<double, 6>;
using Dls = v1::SolverDiagnostics;

constexpr const char* kSixAxes[] = {"Y", "X", "X", "Z", "X", "Z"};
constexpr const char* kFromLast = R"("startFrom": "LAST_SOLUTION",)";

// A factory arm, j0 to j5, with the socket "tool". Its wrist is singular where j4 is at 0.
v1::Rig SixAxisArm(const std::string& settings = "", double limit = 170) {
  v1::Rig rig = With(LineOfBones({{0, 0.2, 0}, {0, 0.5, 0}, {0, 0, 0.2}, {0, 0, 0.2}, {0, 0, 0.1}}),
                     R"({"sockets": [{"name": "tool", "bone": "j5",
                       "offset": {"translation": {"z": 0.1}, "rotation": {"x": 1, "w": 2}}}],
          "sets": [{"solvers": [{"chain": {"method": "DLS", "matchRotation": true, )" +
                         settings + R"("tip": "tool", "target": "t"}}]}]})");
  for (int i = 0; i < 6; ++i) {
    v1::Joint& joint = *rig.add_joints() =
        FromJson<v1::Joint>(std::string(R"({"hinge": ")") + kSixAxes[i] + R"("})");
    joint.set_bone("j" + std::to_string(i));
    joint.mutable_limit()->set_min_degrees(static_cast<float>(-limit));
    joint.mutable_limit()->set_max_degrees(static_cast<float>(limit));
  }
  return rig;
}

v1::Pose SixAxisPose(const SixAngles& degrees) {
  v1::Pose pose;
  for (size_t i = 0; i < 6; ++i) {
    *(*pose.mutable_named())["j" + std::to_string(i)].mutable_rotation() =
        ToMessage(Turn(degrees[i], Eigen::Vector3d::Unit(kSixAxes[i][0] - 'X')));
  }
  return pose;
}

struct ToolPose {
  Eigen::Vector3d position;
  Eigen::Quaterniond rotation;
};

ToolPose ToolAt(const SixAngles& degrees) {
  static const v1::Rig kArm = SixAxisArm();
  const Oracle pose = Oracle(kArm).Lay(SixAxisPose(degrees));
  return {pose.Position("tool"), pose.Rotation("tool")};
}

v1::SessionUpdate Toward(const ToolPose& tool) {
  v1::SessionUpdate update;
  v1::Target& target = (*update.mutable_targets())["t"];
  *target.mutable_position() = ToMessage(tool.position);
  *target.mutable_rotation() = ToMessage(tool.rotation);
  return update;
}

v1::SessionUpdate StartingAt(const SixAngles& degrees) {
  v1::SessionUpdate update = Toward(ToolAt(degrees));
  *update.mutable_pose() = SixAxisPose(degrees);
  return update;
}

void ExpectToolAt(const Puppet& arm, const ToolPose& tool, double metres = 0.001) {
  EXPECT_THAT(arm.Position("tool"), IsNear(tool.position, metres));
  EXPECT_LE(Degrees(arm.pose().Rotation("tool"), tool.rotation), metres * 180 / std::numbers::pi);
}

// The most degrees by which any joint differs.
double WidestTurn(const Oracle& from, const Oracle& to) {
  double widest = 0;
  for (const char* bone : {"j0", "j1", "j2", "j3", "j4", "j5"}) {
    widest = std::max(widest, Degrees(from.LocalRotation(bone), to.LocalRotation(bone)));
  }
  return widest;
}

// From rest, no slope leads to it within limits of 100 degrees.
constexpr SixAngles kBehind = {-70, 70, 60, -20, -20, 10};

TEST(LeastSquaresTest, SixHingesBringASocketToAFullPose) {
  Puppet arm(SixAxisArm(R"("tolerance": 1e-5,)"));
  ForSeeds(40, [&](std::mt19937& random) {
    SixAngles degrees;
    for (double& angle : degrees) angle = Uniform(random, -170, 170);
    ExpectToolAt(arm.Update(Toward(ToolAt(degrees))), ToolAt(degrees), 1e-5);
    EXPECT_EQ(arm.solver().outcome(), Dls::ARRIVED);
  });
}

TEST(LeastSquaresTest, ATargetWithoutARotationIsReachedByPositionAlone) {
  Puppet arm(SixAxisArm());
  EXPECT_THAT(arm.Aim("t", {0.3, 0.4, 0.2}).Position("tool"), IsAt(0.3, 0.4, 0.2, 0.001));
  EXPECT_EQ(arm.solver().outcome(), Dls::ARRIVED);
  EXPECT_FALSE(arm.solver().has_degrees_left());
}

TEST(LeastSquaresTest, LimitedBallsReachFullPosesUnderAnyScalesAndMirrors) {
  int arrived = 0;
  const int seeds = ForSeeds(40, [&](std::mt19937& random) {
    v1::Rig rig = With(RandomSkeleton(random, 4, false), R"({"sets": [{"solvers": [{"chain": {
        "root": "j0", "tip": "j4", "target": "t", "method": "DLS", "matchRotation": true}}]}]})");
    v1::Pose legal;
    for (const char* bone : {"j0", "j1", "j2", "j3"}) {
      const Eigen::Vector3d axis = RandomDirection(random);
      v1::Joint& joint = *rig.add_joints() = FromJson<v1::Joint>(
          R"({"coneDegrees": 50, "twist": {"minDegrees": -10, "maxDegrees": 40, "axis": )" +
          Json(axis) + "}}");
      joint.set_bone(bone);
      *(*legal.mutable_named())[bone].mutable_rotation() =
          ToMessage(Oracle(rig).LocalRotation(bone) *
                    Turn(Uniform(random, 35, 50), axis.cross(RandomDirection(random))) *
                    Turn(Uniform(random, -10, 40), axis));
    }
    // Under mirrors a bone's axes are no rotation, so the engine says which rotation that pose has.
    v1::SessionUpdate update;
    *update.mutable_pose() = legal;
    update.mutable_output()->add_world("j4");
    const v1::Transform tip = Puppet(rig).Update(update).result().world().at("j4");
    const Eigen::Affine3d reached =
        Puppet(rig)
            .Update(Toward({ToEigen(tip.translation()), ToEigen(tip.rotation())}))
            .pose()
            .World("j4");
    const Eigen::Affine3d wanted = Oracle(rig).Lay(legal).World("j4");
    arrived += (reached.translation() - wanted.translation()).norm() <= 0.001 &&
                       reached.linear().isApprox(wanted.linear(), 0.001)
                   ? 1
                   : 0;
  });
  EXPECT_EQ(arrived, seeds);
}

TEST(LeastSquaresTest, RestartsFindWhatTheSlopeDoesNotAndAreCounted) {
  const ToolPose behind = ToolAt(kBehind);
  Puppet stuck(SixAxisArm(R"("restarts": 0,)", 100));
  EXPECT_EQ(stuck.Update(Toward(behind)).solver().outcome(), Dls::LIMITED);
  EXPECT_EQ(stuck.solver().restarts(), 0);

  Puppet arm(SixAxisArm("", 100));
  ExpectToolAt(arm.Update(Toward(behind)), behind);
  EXPECT_GT(arm.solver().restarts(), 0);
  const std::string first = Bits(arm.result());
  EXPECT_EQ(Bits(arm.Update("{}").result()), first);

  Puppet reseeded(SixAxisArm(R"("seed": 5,)", 100));
  ExpectToolAt(reseeded.Update(Toward(behind)), behind);
  EXPECT_NE(Bits(reseeded.result()), first);
}

TEST(LeastSquaresTest, RestartsAndSweepsStayWithinTheirCounts) {
  const ToolPose impossible = ToolAt({90, 40, 0, 0, 90, 0});
  Puppet few_restarts(SixAxisArm(R"("restarts": 3,)", 20));
  EXPECT_EQ(few_restarts.Update(Toward(impossible)).solver().restarts(), 3);
  Puppet few_sweeps(SixAxisArm(R"("restarts": 250, "iterations": 80,)", 20));
  EXPECT_LE(few_sweeps.Update(Toward(impossible)).solver().iterations(), 80);
  EXPECT_GT(few_sweeps.solver().restarts(), 3);
}

TEST(LeastSquaresTest, TellsArrivedStalledAndOutOfSweepsApart) {
  const ToolPose tool = ToolAt({40, 30, -20, 30, 50, 10});
  EXPECT_EQ(Puppet(SixAxisArm()).Update(Toward(tool)).solver().outcome(), Dls::ARRIVED);
  Puppet hurried(SixAxisArm(R"("iterations": 2,)"));
  EXPECT_EQ(hurried.Update(Toward(tool)).solver().outcome(), Dls::OUT_OF_ITERATIONS);
  EXPECT_EQ(hurried.solver().iterations(), 2);

  Puppet flat(With(LineOfBones({{1, 0, 0}, {1, 0, 0}}), R"({
      "joints": [{"bone": "j0", "hinge": "Z"}, {"bone": "j1", "hinge": "Z"}],
      "sets": [{"solvers": [{"chain": {"tip": "j2", "target": "t", "method": "DLS"}}]}]})"));
  EXPECT_THAT(flat.Aim("t", {0.5, 1, 0.3}).Position("j2"), IsAt(0.5, 1, 0, 0.001));
  EXPECT_EQ(flat.solver().outcome(), Dls::STALLED);
  EXPECT_NEAR(flat.solver().distance_left(), 0.3, 1e-5);
}

TEST(LeastSquaresTest, ATipInPlaceButTurnedWrongHasNotArrived) {
  const auto pan = [](const std::string& settings) {
    return With(LineOfBones({{0, 0, 0}}), R"({"joints": [{"bone": "j0", "hinge": "Y"}],
        "sets": [{"solvers": [{"chain": {"method": "DLS", "matchRotation": true, )" +
                                              settings + R"("tip": "j1", "target": "t"}}]}]})");
  };
  const ToolPose tilted = {{0, 0, 0}, Turn(70, {0, 1, 0}) * Turn(5, {1, 0, 0})};
  Puppet head(pan(""));
  EXPECT_LT(Degrees(head.Update(Toward(tilted)).pose().Rotation("j1"), Turn(70, {0, 1, 0})), 0.01);
  EXPECT_EQ(head.solver().outcome(), Dls::STALLED);
  EXPECT_NEAR(head.solver().degrees_left(), 5, 0.001);
  EXPECT_THAT(head.solver().status(), testing::StartsWith("Ends 5 degrees short"));
  EXPECT_TRUE(Puppet(pan(R"("toleranceDegrees": 6,)")).Update(Toward(tilted)).solver().arrived());
}

TEST(LeastSquaresTest, OfSeveralTipsOneThatIsTurnedWrongFaresWorst) {
  Puppet pair(FromJson<v1::Rig>(R"({"bones": [{"name": "a0"}, {"name": "a1", "parent": "a0"},
      {"name": "b0"}, {"name": "b1", "parent": "b0", "rest": {"translation": {"x": 1}}}],
      "joints": [{"bone": "a0", "hinge": "Y"}],
      "sets": [{"solvers": [{"chain": {"method": "DLS", "matchRotation": true, "bonesAboveTip": 1,
          "tips": [{"bone": "b1", "target": "u"}, {"bone": "a1", "target": "t"}]}}]}]})"));
  pair.Aim("u", {1.0005, 0, 0}).Update(Toward({{0, 0, 0}, Turn(5, {1, 0, 0})}));
  EXPECT_EQ(pair.solver().outcome(), Dls::STALLED);
}

TEST(LeastSquaresTest, APoseOutOfReachGetsASteadyCompromise) {
  for (const double distance : {1.25, 3.0, 1e9}) {
    SCOPED_TRACE(distance);
    Puppet arm(SixAxisArm());
    const auto at = [&](int step) {
      const Eigen::Quaterniond bearing = Turn(20 + 0.5 * step, {0, 1, 0});
      return Toward({bearing * Eigen::Vector3d(0, 0.3, 1) * distance, bearing});
    };
    Oracle last = arm.Update(at(0)).pose();
    for (int step = 1; step <= 20; ++step) {
      ASSERT_LT(WidestTurn(std::exchange(last, arm.Update(at(step)).pose()), arm.pose()), 2)
          << step;
    }
    EXPECT_EQ(arm.solver().outcome(), Dls::OUT_OF_REACH);
    EXPECT_GT(arm.Position("tool").norm(), 1.05);

    Puppet follower(SixAxisArm(kFromLast));
    for (int tick = 0; tick < 4; ++tick) follower.Update(at(0));
    const std::string settled = Bits(follower.result().pose());
    EXPECT_EQ(Bits(follower.Update("{}").result().pose()), settled);
  }
}

// The exact solution spins j3 and j5 half a turn within two of these ticks.
TEST(LeastSquaresTest, PassesAWristSingularityWithoutASpin) {
  Puppet arm(SixAxisArm(kFromLast));
  const auto at = [](int tick) {
    ToolPose tool = ToolAt({0, 20, 10, 0, 20 - 0.5 * tick, 0});
    tool.rotation = Turn(0.1, {0, 1, 0}) * tool.rotation;
    return tool;
  };
  Oracle last = arm.Update(StartingAt({0, 20, 10, 0, 20, 0})).pose();
  for (int tick = 0; tick <= 80; ++tick) {
    ExpectToolAt(arm.Update(Toward(at(tick))), at(tick), 0.005);
    ASSERT_LT(WidestTurn(std::exchange(last, arm.pose()), arm.pose()), 13) << tick;
  }
  ExpectToolAt(arm, at(80));
  EXPECT_LT(WidestTurn(arm.pose(), Oracle(SixAxisArm()).Lay(SixAxisPose({0, 20, 10, 0, -20, 0}))),
            2);
}

TEST(LeastSquaresTest, ATargetThatTremblesAtASingularityBarelyStirsTheJoints) {
  constexpr SixAngles kSingular = {0, 20, 10, 0, 0, 0};
  Puppet arm(SixAxisArm(kFromLast));
  Oracle last = arm.Update(StartingAt(kSingular)).pose();
  std::mt19937 random(3);
  for (int tick = 0; tick < 60; ++tick) {
    ToolPose tool = ToolAt(kSingular);
    tool.rotation = Turn(0.01, RandomDirection(random)) * tool.rotation;
    ExpectToolAt(arm.Update(Toward(tool)), tool);
    ASSERT_LT(WidestTurn(std::exchange(last, arm.pose()), arm.pose()), 1) << tick;
  }
}

TEST(LeastSquaresTest, FollowsOutOfReachAndBackWithoutAJump) {
  Puppet arm(SixAxisArm(kFromLast));
  const SixAngles start = {10, 20, 10, 0, 40, 0};
  Oracle last = arm.Update(StartingAt(start)).pose();
  ToolPose tool = ToolAt(start);
  for (int tick = 0; tick < 160; ++tick) {
    tool.position.z() += tick < 80 ? 0.01 : -0.01;
    ASSERT_LT(WidestTurn(std::exchange(last, arm.Update(Toward(tool)).pose()), arm.pose()), 13);
    if (tick == 79) {
      EXPECT_EQ(arm.solver().outcome(), Dls::OUT_OF_REACH);
    }
  }
  ExpectToolAt(arm, tool);
}

TEST(LeastSquaresTest, AFollowerStaysAtItsLimitButRestartsForATargetThatLeaps) {
  const v1::Rig rig = With(LineOfBones({{1, 0, 0}}), R"({
      "joints": [{"bone": "j0", "hinge": "Z", "limit": {"minDegrees": -170, "maxDegrees": 170}}],
      "sets": [{"solvers": [{"chain": {"tip": "j1", "target": "t", "method": "DLS",
                                       "startFrom": "LAST_SOLUTION"}}]}]})");
  const auto at = [](double degrees) {
    return Turn(degrees, {0, 0, 1}) * Eigen::Vector3d(1, 0, 0);
  };
  Puppet lever(rig);
  for (int degrees = 160; degrees <= 220; degrees += 5) lever.Aim("t", at(degrees));
  EXPECT_THAT(lever.Position("j1"), IsNear(at(170), 1e-5));
  EXPECT_TRUE(lever.solver().clamped());
  EXPECT_THAT(lever.Aim("t", at(250)).Position("j1"), IsNear(at(250), 0.001));
}

TEST(LeastSquaresTest, AFollowerThatIsHeldToItsPaceSaysSoAndCatchesUp) {
  Puppet arm(SixAxisArm(kFromLast));
  arm.Update(StartingAt({0, 20, 10, 0, 0, 0}));
  const ToolPose sideways = ToolAt({0, 20, 10, 90, 5, -90});
  EXPECT_EQ(arm.Update(Toward(sideways)).solver().outcome(), Dls::PARTIAL);
  EXPECT_THAT(arm.solver().status(), testing::HasSubstr("no farther in one tick"));
  for (int tick = 0; tick < 20; ++tick) arm.Update("{}");
  ExpectToolAt(arm, sideways);
}

TEST(LeastSquaresTest, FollowsARotationThatCreepsByLessThanTheTolerance) {
  Puppet arm(SixAxisArm(kFromLast));
  arm.Update(StartingAt({0, 20, 10, 0, 40, 0}));
  for (int tick = 1; tick <= 20; ++tick) {
    const ToolPose tool = ToolAt({0, 20, 10, 0, 40, 0.01 * tick});
    EXPECT_LT(Degrees(arm.Update(Toward(tool)).pose().Rotation("tool"), tool.rotation), 0.002);
  }
}

TEST(LeastSquaresTest, AStraightFollowerFoldsAlongItsOwnLine) {
  Puppet rope(With(LineOfBones({{0, 0, 0.5}, {0, 0, 0.5}}), R"({"sets": [{"solvers": [{"chain": {
      "tip": "j2", "target": "t", "method": "DLS", "startFrom": "LAST_SOLUTION"}}]}]})"));
  for (int mm = 1010; mm >= 950; mm -= 2) rope.Aim("t", {0, 0, 0.001 * mm});
  EXPECT_THAT(rope.Position("j2"), IsAt(0, 0, 0.95, 0.001));
}

TEST(LeastSquaresTest, RestartsGiveTheSameBitsEverywhere) {
  for (const char* start : {"", kFromLast}) {
    ExpectSameBitsEverywhere(SixAxisArm(std::string(start) + R"("iterations": 80,)", 100),
                             [](std::mt19937& random, int) {
                               SixAngles degrees = kBehind;
                               for (double& angle : degrees) angle += Uniform(random, -10, 10);
                               return Toward(ToolAt(degrees));
                             },
                             {.sessions = 20, .ticks = 3});
  }
}

}  // namespace
}  // namespace sinew::test

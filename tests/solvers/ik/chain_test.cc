#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using Eigen::Quaterniond;
using Eigen::Vector3d;
using Outcome = v1::SolverDiagnostics;

// A chain over the whole line, with the slot "t".
v1::Rig ChainRig(const std::vector<Vector3d>& offsets, const std::string& settings = "") {
  return With(LineOfBones(offsets), R"({"sets": [{"solvers": [{"chain": {"target": "t", )" +
                                        settings + R"("tip": "j)" + std::to_string(offsets.size()) +
                                        R"("}}]}]})");
}

v1::Rig RopeRig(size_t bones, const std::string& settings = "") {
  return ChainRig(std::vector<Vector3d>(bones, {0, 0, 1.0 / static_cast<double>(bones)}), settings);
}

std::string HingeAboutZ(int min, int max) {
  return R"("joints": [{"bone": "j0", "hinge": "Z", "limit": {"minDegrees": )" +
         std::to_string(min) + R"(, "maxDegrees": )" + std::to_string(max) + "}}],";
}

// Both as the solver reports it and as the pose has it.
void ExpectHingeAt(const Puppet& lever, const Quaterniond& rest, double degrees) {
  EXPECT_NEAR(lever.solver().joint_angles(0).degrees(), degrees, 0.05);
  EXPECT_LT(Degrees(lever.pose().LocalRotation("j0"), rest * Turn(degrees, {0, 0, 1})), 0.05);
}

class EveryMethodTest : public testing::TestWithParam<const char*> {
 protected:
  static std::string Method() { return R"("method": ")" + std::string(GetParam()) + R"(",)"; }
  static bool IsDls() { return std::string(GetParam()) == "DLS"; }
};

INSTANTIATE_TEST_SUITE_P(Chain, EveryMethodTest, testing::Values("CCD", "FABRIK", "DLS"),
                         [](const auto& test) { return std::string(test.param); });

TEST_P(EveryMethodTest, AStraightChainFoldsToReachAlongItsOwnLine) {
  for (const double z : {1.19, 1.0, 0.8, 0.5, 0.0, -0.6}) {
    Puppet chain(ChainRig({{0, 0, 0.4}, {0, 0, 0.4}, {0, 0, 0.4}}, Method()));
    const std::string first = Bits(chain.Aim("t", {0, 0, z}).result());
    EXPECT_THAT(chain.Position("j3"), IsAt(0, 0, z, 0.001));
    EXPECT_EQ(Bits(chain.Update("{}").result()), first);
  }
}

TEST_P(EveryMethodTest, TwoJointsFoldAndAKneeFollowsAFootUnderTheHipWithoutAPop) {
  const v1::Rig leg = ChainRig({{0, -0.5, 0}, {0, -0.5, 0}}, Method());
  EXPECT_THAT(Puppet(leg).Aim("t", {0, -0.8, 0}).Position("j2"), IsAt(0, -0.8, 0, 0.001));

  Puppet hinged(
      With(leg, R"({"joints": [{"bone": "j1", "hinge": "X", "limit": {"maxDegrees": 140}}]})"));
  Vector3d knee = hinged.Aim("t", {0, -0.8, -0.4}).Position("j1");
  for (int cm = -40; cm <= 40; ++cm) {
    EXPECT_THAT(hinged.Aim("t", {0, -0.8, 0.01 * cm}).Position("j2"),
                IsAt(0, -0.8, 0.01 * cm, 0.001));
    EXPECT_THAT(hinged.Position("j1"), IsNear(std::exchange(knee, hinged.Position("j1")), 0.03));
  }
  EXPECT_THAT(hinged.Aim("t", {0.2, -0.8, 0}).Position("j2"), IsAt(0.2, -0.8, 0, 0.001));
}

TEST_P(EveryMethodTest, ALongChainFollowsACircleWithoutAPop) {
  Puppet rope(RopeRig(8, Method()));
  const auto at = [&](int step) {
    return rope.Aim("t", Turn(0.5 * step, {0, 0.3, 1}) * Vector3d(0.4, 0, 0.5)).pose();
  };
  Oracle last = at(0);
  for (int step = 1; step <= 720; step += 1) {
    const Oracle next = at(step);
    for (const char* bone : {"j4", "j7"}) {
      ASSERT_THAT(next.Position(bone), IsNear(last.Position(bone), 0.02)) << step;
    }
    last = next;
  }
}

TEST_P(EveryMethodTest, AHingeThatCannotMatchARotationIsReportedAsALimit) {
  Puppet chain(RopeRig(
      3, Method() +
             R"("matchRotation": true, "root": "j0", "joints": [{"bone": "j2", "hinge": "X"}],)"));
  chain.Update(
      R"({"targets": {"t": {"position": {"x": 0.3, "z": 0.4}, "rotation": {"y": 1, "w": 1}}}})");
  // For DLS the rotation is not the last joint's task, and no joint is at a stop.
  EXPECT_EQ(chain.solver().outcome(), IsDls() ? Outcome::STALLED : Outcome::LIMITED);
}

TEST_P(EveryMethodTest, HasNotArrivedWhileARollIsMissed) {
  Puppet chain(RopeRig(1, Method() + HingeAboutZ(-10, 10) + R"("matchRotation": true,)"));
  chain.Update(R"({"targets": {"t": {"position": {"z": 1}, "rotation": {"z": 1, "w": 1}}}})");
  EXPECT_THAT(chain.Position("j1"), IsAt(0, 0, 1));
  EXPECT_NEAR(Degrees(chain.pose().Rotation("j1"), Turn(90, {0, 0, 1})), 80, 0.01);
  EXPECT_NEAR(chain.solver().degrees_left(), 80, 0.01);
  EXPECT_EQ(chain.solver().outcome(), Outcome::LIMITED);
}

TEST_P(EveryMethodTest, ArrivesNearFullReachInTheDefaultSweeps) {
  Puppet chain(ChainRig({{1, 0, 0}, {1, 0, 0}, {1, 0, 0}}, Method()));
  const Vector3d target = Turn(37, {0, 0, 1}) * Vector3d(2.97, 0, 0);
  EXPECT_THAT(chain.Aim("t", target).Position("j3"), IsNear(target, 0.001));
  EXPECT_EQ(chain.solver().outcome(), Outcome::ARRIVED);
}

TEST_P(EveryMethodTest, PointsStraightAtATargetOutOfReach) {
  Puppet chain(RopeRig(5, Method()));
  chain.Update(R"({"pose": {"bones": [2], "rotations": [1, 0, 0, 1]}})").Aim("t", {3, 0, -4});
  EXPECT_THAT(chain.Position("j5"), IsAt(0.6, 0, -0.8));
  EXPECT_EQ(chain.solver().status(), "Out of reach: the target is 5 away and the reach is 1.");
}

TEST_P(EveryMethodTest, ALimitThatStraddlesHalfATurnHoldsWithEitherSignOfTheRest) {
  for (const double sign : {1, -1}) {
    v1::Rig rig = ChainRig({{1, 0, 0}}, Method() + HingeAboutZ(-45, 45));
    const Quaterniond rest(0, 0, 0, sign);
    *rig.mutable_bones(0)->mutable_rest()->mutable_rotation() = ToMessage(rest);
    Puppet lever(rig);
    ExpectHingeAt(lever.Aim("t", {-0.866, 0.5, 0}), rest, -30);
    ExpectHingeAt(lever.Aim("t", {-0.940, -0.342, 0}), rest, 20);
    ExpectHingeAt(lever.Aim("t", {-0.174, -0.985, 0}), rest, 45);
    EXPECT_TRUE(lever.solver().clamped());
  }
}

TEST_P(EveryMethodTest, AHingeKeepsItsSignAndMayPassHalfATurn) {
  const Quaterniond rest = Quaterniond::Identity();
  Puppet lever(ChainRig({{1, 0, 0}}, Method() + HingeAboutZ(-90, 90)));
  ExpectHingeAt(lever.Aim("t", {0.866, -0.5, 0}), rest, -30);
  Puppet crank(ChainRig({{1, 0, 0}}, Method() + HingeAboutZ(100, 300)));
  ExpectHingeAt(crank.Aim("t", {0, -1, 0}), rest, 270);
}

TEST_P(EveryMethodTest, PicksTheNearerStopRoundTheCircle) {
  const char* fewest = IsDls() ? R"("iterations": 20,)" : R"("iterations": 1,)";
  for (const char* sweeps : {fewest, "", R"("iterations": 100,)"}) {
    Puppet lever(ChainRig({{1, 0, 0}}, Method() + sweeps + HingeAboutZ(0, 150)));
    ExpectHingeAt(lever.Aim("t", Turn(-170, {0, 0, 1}) * Vector3d(1, 0, 0)),
                  Quaterniond::Identity(), 150);
  }
}

TEST_P(EveryMethodTest, AHingeDiscardsWhatIsNotAboutItsAxis) {
  Puppet lever(ChainRig({{1, 0, 0}}, Method() + R"("joints": [{"bone": "j0", "limit": {
      "minDegrees": -180, "maxDegrees": 180, "axis": {"z": 2}}}],)"));
  lever.Update(R"({"pose": {"bones": [0], "rotations": [0.3, 0.2, 0, 1]}})")
      .Aim("t", {0, 0.6, 0.8});
  ExpectHingeAt(lever, Quaterniond::Identity(), 90);
  EXPECT_FALSE(lever.solver().clamped());
}

TEST_P(EveryMethodTest, ABallStaysInsideItsConeAndItsTwistRange) {
  Puppet stick(With(RopeRig(1, Method()), R"({"joints": [
      {"bone": "j0", "coneDegrees": 30, "twist": {"minDegrees": -10, "maxDegrees": 20}}]})"));
  stick.Update(R"({"pose": {"bones": [0], "rotations": [0, 0, 1, 1]}})").Aim("t", {1, 0, 0});
  EXPECT_LT(Degrees(stick.pose().LocalRotation("j0"), Turn(30, {0, 1, 0}) * Turn(20, {0, 0, 1})),
            0.1);
  EXPECT_TRUE(stick.solver().clamped());
}

TEST_P(EveryMethodTest, MatchesAFullPose) {
  Puppet chain(RopeRig(4, Method() + R"("matchRotation": true,)"));
  const Quaterniond wanted = Turn(120, {1, 2, 0.5});
  chain.Update(R"({"pose": {"bones": [4], "rotations": [1, 0, 0, 2]}, "targets": {"t": {
      "position": {"x": 0.3, "z": 0.2}, "rotation": )" +
               Json(wanted) + "}}}");
  EXPECT_THAT(chain.Position("j4"), IsAt(0.3, 0, 0.2, 0.001));
  EXPECT_LT(Degrees(chain.pose().Rotation("j4"), wanted), IsDls() ? 0.057 : 0.001);
  EXPECT_THAT(chain.Aim("t", {0, 0.9, 0}).Position("j4"), IsAt(0, 0.9, 0, 0.001));
}

TEST_P(EveryMethodTest, FoldsTowardASlotWhileTheTipStays) {
  Puppet chain(RopeRig(4, Method() + R"("bendToward": "side", "bendStrength": 1,)"));
  chain.Aim("t", {0, 0.01, 0.7});
  for (const Vector3d& side : {Vector3d(1, 0, 0), Vector3d(-1, 0, 0)}) {
    EXPECT_THAT(chain.Aim("side", side).Position("j4"), IsAt(0, 0.01, 0.7, 0.001));
    const Vector3d line = chain.Position("j4").normalized();
    const Vector3d middle = chain.Position("j2");
    EXPECT_LT(Degrees(middle - line * middle.dot(line), side), 0.1);
  }
}

TEST_P(EveryMethodTest, FollowsATargetThatCreepsByLessThanTheTolerance) {
  Puppet chain(RopeRig(4, Method() + R"("startFrom": "LAST_SOLUTION",)"));
  chain.Aim("t", {0.3, 0, 0.5});
  for (int step = 1; step <= 30; ++step) {
    const Vector3d target(0.3 + 1e-4 * step, 0, 0.5);
    EXPECT_THAT(chain.Aim("t", target).Position("j4"), IsNear(target, 2e-5));
  }
}

TEST(ChainTest, SpreadTurnsAHookIntoAnEvenArcAtThePriceOfSweeps) {
  const auto solve = [](const std::string& spread) {
    Puppet chain(RopeRig(6, R"("iterations": 200, "spread": )" + spread + ","));
    EXPECT_THAT(chain.Aim("t", {0.3, 0, 0.5}).Position("j6"), IsAt(0.3, 0, 0.5, 0.001));
    double sharpest = 0;
    for (const char* bone : {"j1", "j2", "j3", "j4", "j5"}) {
      sharpest = std::max(sharpest, Degrees(chain.pose().LocalRotation(bone)));
    }
    return std::pair(sharpest, chain.solver().iterations());
  };
  const auto [hook, few] = solve("0");
  const auto [arc, many] = solve("0.9");
  EXPECT_GT(hook, 80);
  EXPECT_LT(arc, 55);
  EXPECT_GT(many, few);
}

TEST(ChainTest, FromTheLastSolutionFewSweepsLagAndThenItStaysPut) {
  const std::string slow = R"("iterations": 1, "spread": 0.5,)";
  Puppet forgetful(RopeRig(5, slow));
  const std::string first = Bits(forgetful.Aim("t", {0.5, 0.2, 0}).result());
  EXPECT_EQ(forgetful.solver().outcome(), Outcome::OUT_OF_ITERATIONS);
  EXPECT_EQ(Bits(forgetful.Update("{}").result()), first);

  Puppet tail(RopeRig(5, slow + R"("startFrom": "LAST_SOLUTION",)"));
  EXPECT_EQ(Bits(tail.Aim("t", {0.5, 0.2, 0}).result()), first);
  for (int tick = 0; tick < 60; ++tick) tail.Update("{}");
  EXPECT_THAT(tail.Position("j5"), IsAt(0.5, 0.2, 0, 0.001));
  const std::string settled = Bits(tail.result());
  EXPECT_EQ(Bits(tail.Update("{}").Update("{}").result()), settled);
  EXPECT_EQ(Bits(tail.Update(R"({"teleport": true})").result()), first);
}

TEST(ChainTest, APartBendStrengthDriftsEquallyFastAtAnyTickRate) {
  for (const int rate : {30, 60, 120}) {
    Puppet chain(
        RopeRig(2, R"("startFrom": "LAST_SOLUTION", "bendToward": "side", "bendStrength": 0.1,)"));
    chain.Update(R"({"pose": {"bones": [0, 1], "rotations": [0, 0.25881905, 0, 0.96592583,
                                                             0, -0.5, 0, 0.8660254]}})");
    chain.Aim("t", {0, 0, std::sqrt(0.75)}).Aim("side", {0, 1, 0}, 0);
    for (int tick = 0; tick < rate / 6; ++tick) chain.Update("{}", 1.0 / rate);
    const Vector3d middle = chain.Position("j1");
    EXPECT_NEAR(Degrees(Vector3d(middle.x(), middle.y(), 0), Vector3d(0, 1, 0)),
                90 * std::pow(0.9, 10), 0.01);
  }
}

TEST(ChainTest, JointsAreNamedByRootByListOrByCount) {
  const auto turned = [](const std::string& naming) {
    Puppet chain(RopeRig(4, naming));
    const Oracle pose = chain.Aim("t", {0.25, 0.1, 0.6}).pose();
    std::string bones;
    for (const char* bone : {"j0", "j1", "j2", "j3", "j4"}) {
      if (Degrees(pose.LocalRotation(bone)) > 0) bones += bone;
    }
    EXPECT_THAT(pose.Position("j4"), IsAt(0.25, 0.1, 0.6, 0.001)) << naming;
    return bones;
  };
  EXPECT_EQ(turned(""), "j0j1j2j3");
  EXPECT_EQ(turned(R"("root": "j1",)"), "j1j2j3");
  EXPECT_EQ(turned(R"("bonesAboveTip": 2,)"), "j2j3");
  EXPECT_EQ(turned(R"("joints": [{"bone": "j0"}, {"bone": "j2"}],)"), "j0j2");
  EXPECT_EQ(turned(R"("joints": [{"bone": "j0"}, {"bone": "j2"}], "method": "TWO_BONE",)"), "j0j2");
}

TEST(ChainTest, AChainsOwnEntryWinsAndABareOneTakesTheRigs) {
  const auto reached = [](const std::string& entry) {
    Puppet lever(
        With(ChainRig({{1, 0, 0}}, R"("joints": [{"bone": "j0")" + entry + "}],"),
             R"({"joints": [{"bone": "j0", "hinge": "Z", "limit": {"maxDegrees": 10}}]})"));
    return Degrees(lever.Aim("t", {0, 1, 0}).Position("j1"), Vector3d(1, 0, 0));
  };
  EXPECT_NEAR(reached(""), 10, 0.01);
  EXPECT_NEAR(reached(R"(, "hinge": "Z", "limit": {"maxDegrees": 40})"), 40, 0.01);
  EXPECT_NEAR(reached(R"(, "hinge": "FREE")"), 90, 0.01);
}

TEST(ChainTest, OneEntryDrivesManyTipsToTheirSlotsOrRestPlaces) {
  Puppet squid(FromJson<v1::Rig>(R"({"bones": [{"name": "body"}, {"name": "head", "parent": "body"},
      {"name": "a0", "parent": "head"}, {"name": "a1", "parent": "a0", "rest": {"translation": {"x": 1}}},
      {"name": "a2", "parent": "a1", "rest": {"translation": {"y": 1}}},
      {"name": "b0", "parent": "head"}, {"name": "b1", "parent": "b0", "rest": {"translation": {"z": 1}}},
      {"name": "b2", "parent": "b1", "rest": {"translation": {"y": 1}}}],
      "sets": [{"solvers": [{"chain": {"bonesAboveTip": 2,
          "tips": [{"bone": "a2", "target": "t"}, {"bone": "b2", "measuredIn": "body"}]}}]}]})"));
  squid.Update(
      R"({"pose": {"named": {"head": {"translation": {"x": 0.3}, "rotation": {"y": 1, "w": 3}}}}})");
  EXPECT_EQ(squid.solver().outcome(), Outcome::WAITING);
  EXPECT_THAT(squid.Position("b2"), IsAt(0, 1, 1, 0.001));
  EXPECT_THAT(squid.Aim("t", {0, -1, 0}).Position("a2"), IsAt(0, -1, 0, 0.001));
  EXPECT_EQ(squid.solver().outcome(), Outcome::ARRIVED);
  EXPECT_EQ(squid.solver().bone_count(), 6);
}

TEST(ChainTest, ATipMayBeASocketAndTheToleranceIsInWorldUnits) {
  Puppet chain(With(LineOfBones({{1, 0, 0}, {1, 0, 0}}), R"({
      "sockets": [{"name": "tool", "bone": "j2", "offset": {"translation": {"y": 1}}}],
      "sets": [{"solvers": [{"chain": {"tip": "tool", "target": "t"}}]}]})"));
  chain.Update(R"({"root": {"scale": {"x": 50, "y": 50, "z": 50}}})").Aim("t", {20, 30, 80});
  EXPECT_THAT(chain.Position("tool"), IsAt(20, 30, 80, 0.001));
}

}  // namespace
}  // namespace sinew::test

#include "tests/support/crowd.h"
#include "tests/support/dancer.h"

namespace sinew::test {
namespace {

constexpr const char* kGo = R"({"parameters": {"go": 1}})";

TEST(MachineTest, TheFirstStateIsAtTimeDtAfterTheTickThatStartsIt) {
  Puppet puppet(DancerWith(R"("states": [{"name": "up", "clip": "rise"}, {"clip": "ten"}])"));
  EXPECT_THAT(After(puppet, 0.125), IsAngle(12.5));
  EXPECT_THAT(After(puppet, 0), IsAngle(12.5));
  EXPECT_THAT(After(puppet, 3600), IsAngle(12.5));
  EXPECT_THAT(After(puppet, 0.25, R"({"teleport": true})"), IsAngle(37.5));
  EXPECT_THAT(Angle(Puppet(DancerWith(R"("initial": "fifty")")).Update("{}")), IsAngle(50));
}

TEST(MachineTest, AStatePlaysAStretchFromAChosenPointAtAScaledSpeed) {
  Puppet puppet(DancerWith(R"("states": [{"clip": "rise", "fromSeconds": 0.2, "toSeconds": 0.6,
                                          "startAt": 0.5, "speed": 0.5, "speedParameter": "x"}])"));
  EXPECT_THAT(After(puppet, 1), IsAngle(40));
  EXPECT_THAT(After(puppet, 0.1, R"({"parameters": {"x": 2}})"), IsAngle(50));
  EXPECT_THAT(After(puppet, 0.15), IsAngle(25));
  EXPECT_THAT(After(puppet, 0.1, R"({"parameters": {"x": -2}})"), IsAngle(55));
}

TEST(MachineTest, AOneShotHoldsItsEndAndBackwardItStartsThere) {
  Puppet puppet(DancerWith(R"("states": [{"clip": "rise", "once": true},
      {"name": "back", "clip": "rise", "once": true, "speed": -2}])"));
  EXPECT_THAT(After(puppet, 5), IsAngle(100));
  EXPECT_THAT(After(puppet, 0.1, Playing(R"("state": "back")")), IsAngle(80));
  EXPECT_THAT(After(puppet, 5), IsAngle(0));
}

TEST(MachineTest, ABlendKeepsClipsOfDifferentLengthsInPhase) {
  Puppet puppet(DancerWith(R"("states": [{"name": "move", "blend": {"parameter": "x", "points": [
      {"clip": "slow", "x": 3}, {"clip": "ten", "x": -1}, {"clip": "rise", "x": 1}]}}])"));
  // Halfway between 1 s and 2 s, a lap takes 1.5 s.
  EXPECT_THAT(After(puppet, 0.75, R"({"parameters": {"x": 2}})"), IsAngle(50));
  EXPECT_THAT(After(puppet, 0.5, R"({"parameters": {"x": 99}})"), IsAngle(75));
  EXPECT_THAT(After(puppet, 0, R"({"parameters": {"x": -0.5}})"), IsAngle(26.25));
  EXPECT_THAT(After(puppet, 0, R"({"parameters": {"x": -3e38}})"), IsAngle(10));
}

TEST(MachineTest, ABlendOverTwoParametersIsExactAtItsPointsAndSmoothBetween) {
  Puppet puppet(
      DancerWith(R"("states": [{"name": "strafe", "blend": {"parameter": "x", "parameterY": "y",
      "points": [{"clip": "ten"}, {"clip": "fifty", "x": 1}, {"clip": "ninety", "y": 1}]}}])"));
  const auto at = [&](double x, double y) {
    return After(puppet, 0, absl::StrCat(R"({"parameters": {"x": )", x, R"(, "y": )", y, "}}"));
  };
  EXPECT_THAT(at(0, 0), IsAngle(10));
  EXPECT_THAT(at(1, 0), IsAngle(50));
  EXPECT_THAT(at(0.25, 0), IsAngle(20));
  EXPECT_THAT(at(0, 3e38), IsAngle(90));
  double last = at(1.2, 0);
  for (int step = 1; step <= 126; ++step) {
    const double angle = at(1.2 * std::cos(step * 0.05), 1.2 * std::sin(step * 0.05));
    EXPECT_LT(std::abs(angle - std::exchange(last, angle)), 5) << step;
  }
}

TEST(MachineTest, ATriggerWaitsForTheExitTimeAndIsUsedOnce) {
  Puppet puppet(
      DancerWith(R"("states": [{"clip": "ten"}, {"clip": "rise", "once": true}], "transitions": [
      {"from_state": "ten", "to_state": "rise", "exitTime": 0.5, "fadeSeconds": 0, "conditions": [{"parameter": "go"}]},
      {"from_state": "rise", "to_state": "ten", "exitTime": 1, "fadeSeconds": 0}])"));
  EXPECT_THAT(After(puppet, 0.75), IsAngle(10));
  EXPECT_THAT(After(puppet, 0.5, kGo), IsAngle(10));
  // It is taken a quarter of a second into this tick, and the new state gets the rest.
  EXPECT_THAT(After(puppet, 0.5), IsAngle(25));
  EXPECT_THAT(After(puppet, 1.5), IsAngle(10));
  EXPECT_THAT(After(puppet, 3.25), IsAngle(10));
}

TEST(MachineTest, AnExitTimeAboveOneCountsLaps) {
  Puppet puppet(DancerWith(R"("initial": "ten", "transitions": [
      {"from_state": "ten", "to_state": "rise", "exitTime": 2.5, "fadeSeconds": 0}])"));
  EXPECT_THAT(After(puppet, 2.25), IsAngle(10));
  EXPECT_THAT(After(puppet, 0.5), IsAngle(25));
}

TEST(MachineTest, OfTransitionsThatAreDueTheFirstIsTakenAndAnyStateLeavesItsOwnAlone) {
  Puppet puppet(DancerWith(R"("initial": "ten", "transitions": [
      {"to_state": "rise", "fadeSeconds": 0, "conditions": [{"parameter": "x", "op": "GREATER", "value": 2},
                                                       {"parameter": "on", "op": "EQUAL"}]},
      {"from_state": "ten", "to_state": "fifty", "conditions": [{"parameter": "x", "op": "GREATER_OR_EQUAL", "value": 3}]}])"));
  EXPECT_THAT(After(puppet, 0.1, R"({"parameters": {"x": 2}})"), IsAngle(10));
  EXPECT_THAT(After(puppet, 0.25, R"({"parameters": {"x": 3}})"), IsAngle(25));
  EXPECT_THAT(After(puppet, 0.25), IsAngle(50));
}

TEST(MachineTest, ACrossFadeIsLinearAndTheProcessorFollowsIt) {
  Puppet puppet(
      Dancer(R"({"sets": [{"processors": [{"animatorState": {"states": ["fifty", "rise"]}}]}],
      "animator": {"initial": "ten", "transitions": [{"to_state": "fifty", "conditions": [{"parameter": "go"}]}]}})"));
  EXPECT_EQ(puppet.Update("{}").set().final_weight(), 0);
  EXPECT_THAT(After(puppet, 0.05, kGo), IsAngle(20));
  EXPECT_FLOAT_EQ(puppet.set().final_weight(), 0.25);
  EXPECT_THAT(After(puppet, 0.15), IsAngle(50));
  EXPECT_EQ(puppet.set().final_weight(), 1);
}

TEST(MachineTest, FadesThatKeepBeingInterruptedNeverPop) {
  const std::array<std::string, 3> states = {"ten", "fifty", "ninety"};
  for (uint32_t seed = 1; seed <= 6; ++seed) {
    std::mt19937 random(seed);
    Puppet puppet(DancerWith(R"("initial": "ten")"));
    double last = After(puppet, 0);
    for (int tick = 0; tick < 150; ++tick) {
      const std::string play =
          Playing(R"("fadeSeconds": 1, "state": ")" + states[random() % 3] + "\"");
      const double angle = After(puppet, 0.02, Chance(random, 1.0 / seed) ? play : "{}");
      // The fade's own pace, across the widest gap.
      ASSERT_LE(std::abs(angle - std::exchange(last, angle)), 80 * 0.02 + 1e-3) << "seed " << seed;
    }
  }
}

TEST(MachineTest, ARingOfInstantTransitionsEnds) {
  Puppet puppet(DancerWith(R"("initial": "ten", "transitions": [
      {"from_state": "ten", "to_state": "fifty", "fadeSeconds": 0}, {"from_state": "fifty", "to_state": "ten", "exitTime": 0}])"));
  for (const double dt : {0.0, 0.01, 3600.0}) {
    EXPECT_THAT(After(puppet, dt), testing::AllOf(testing::Ge(9.99), testing::Le(50.01)));
  }
}

TEST(MachineTest, ACorrectionNeverLeaksIntoALaterBlend) {
  const v1::Rig rig = Dancer(R"({"animator": {"initial": "ten"},
      "sets": [{"solvers": [{"limb": {"root": "shoulder", "tip": "hand", "target": "t"}}]}]})");
  Puppet corrected(rig);
  Puppet bare(rig);
  corrected.Aim("t", {0.1, 0.2, 0.3});
  bare.Update("{}");
  ASSERT_NE(Bits(corrected.result().pose()), Bits(bare.result().pose()));
  for (Puppet* puppet : {&corrected, &bare}) {
    puppet->Update(Playing(R"("state": "rise", "fadeSeconds": 1)"), 0.3);
    puppet->Update(R"({"clearTargets": ["t"], "play": [{"state": "fifty", "fadeSeconds": 1}]})",
                   0.3);
  }
  EXPECT_EQ(Bits(corrected.result().pose()), Bits(bare.result().pose()));
}

TEST(MachineTest, AReplacedRigKeepsWhatIsPlayingByName) {
  Puppet puppet(
      DancerWith(R"("states": [{"name": "a", "clip": "rise"}, {"name": "b", "clip": "ten"}])"));
  const auto replace = [&](const std::string& states) {
    auto tick = FromJson<v1::Tick>(R"({"dt": 0.25})");
    (*tick.mutable_rigs())["rig"] = DancerWith(R"("states": )" + states);
    return Angle(puppet.Tick(tick));
  };
  After(puppet, 0.25);
  EXPECT_THAT(replace(R"([{"name": "b", "clip": "ten"}, {"name": "a", "clip": "rise"}])"),
              IsAngle(50));
  EXPECT_THAT(replace(R"([{"name": "c", "clip": "ninety"}])"), IsAngle(90));
}

TEST(MachineTest, ATransitionFromAnyStateLeavesTheRestPose) {
  Puppet puppet(
      DancerWith(R"("transitions": [{"to_state": "fifty", "conditions": [{"parameter": "go"}]}])"));
  EXPECT_EQ(After(puppet, 1), 0);
  EXPECT_THAT(After(puppet, 0.1, kGo), IsAngle(25));
}

TEST(MachineTest, ABackwardOneShotThatStartsPausedStartsAtItsEnd) {
  Puppet puppet(DancerWith(
      R"("states": [{"clip": "rise", "once": true, "speed": -1, "speedParameter": "x"}])"));
  EXPECT_THAT(After(puppet, 1), IsAngle(100));
  EXPECT_THAT(After(puppet, 0.25, R"({"parameters": {"x": 1}})"), IsAngle(75));
}

}  // namespace
}  // namespace sinew::test

#include "tests/support/gated_arm.h"

namespace sinew::test {
namespace {

v1::Rig ArmWithRange(const std::string& more = "", const std::string& rig = "") {
  return GatedArm(R"({"lookAtRange": {"minDegrees": 60, "maxDegrees": 120)" + more + "}}", rig);
}

// An aimer that is turned from +Z about +Y, and raised.
std::string AimedAt(double degrees, double height = 0) {
  return R"({"aimer": {"direction": )" +
         Json(Turn(degrees, {0, 1, 0}) * Eigen::Vector3d(0, height, 1)) + "}}";
}

TEST(LookAtRangeTest, FallsLinearlyBetweenItsLimitsOnEitherSideAtAnyPitch) {
  Puppet puppet(ArmWithRange());
  for (const double side : {-1, 1}) {
    for (const double height : {0, 3, -50}) {
      EXPECT_EQ(WeightAfter(puppet, AimedAt(30 * side, height)), 1);
      EXPECT_EQ(WeightAfter(puppet, AimedAt(60 * side, height)), 1);
      EXPECT_NEAR(WeightAfter(puppet, AimedAt(90 * side, height)), 0.5, 1e-5);
      EXPECT_NEAR(WeightAfter(puppet, AimedAt(105 * side, height)), 0.25, 1e-5);
      EXPECT_EQ(WeightAfter(puppet, AimedAt(120 * side, height)), 0);
      EXPECT_EQ(WeightAfter(puppet, AimedAt(170 * side, height)), 0);
    }
  }
}

TEST(LookAtRangeTest, TheOffsetTurnsTheForwardAnticlockwise) {
  Puppet puppet(ArmWithRange(R"(, "offsetDegrees": 150)"));
  EXPECT_NEAR(WeightAfter(puppet, AimedAt(60)), 0.5, 1e-5);
  EXPECT_EQ(WeightAfter(puppet, AimedAt(-170)), 1);
  EXPECT_EQ(WeightAfter(puppet, AimedAt(-60)), 0);
}

TEST(LookAtRangeTest, AnAimAlongTheAxisCountsAsZeroDegrees) {
  EXPECT_EQ(
      WeightOf(ArmWithRange(R"(, "offsetDegrees": 180)"), R"({"aimer": {"direction": {"y": -1}}})"),
      1);
}

TEST(LookAtRangeTest, DividesByNormalizeBy) {
  EXPECT_NEAR(WeightOf(ArmWithRange(R"(, "normalizeBy": 2)"), AimedAt(90)), 0.25, 1e-5);
}

TEST(LookAtRangeTest, EqualLimitsAreAStep) {
  Puppet puppet(GatedArm(R"({"lookAtRange": {"minDegrees": 45, "maxDegrees": 45}})"));
  EXPECT_EQ(WeightAfter(puppet, AimedAt(45)), 1);
  EXPECT_EQ(WeightAfter(puppet, AimedAt(45.01)), 0);
}

TEST(LookAtRangeTest, NoLimitsYieldOneButNoAimerYieldsZero) {
  Puppet puppet(GatedArm(R"({"lookAtRange": {}})"));
  EXPECT_EQ(WeightAfter(puppet), 0);
  EXPECT_EQ(WeightAfter(puppet, AimedAt(180)), 1);
  EXPECT_EQ(WeightAfter(puppet, R"({"aimer": {}})"), 0);
  EXPECT_EQ(WeightOf(ArmWithRange()), 0);
}

TEST(LookAtRangeTest, TheForwardIsTheRigsAndTurnsWithTheRoot) {
  Puppet puppet(ArmWithRange("", R"("forward": {"x": -1})"));
  EXPECT_EQ(WeightAfter(puppet, AimedAt(90)), 0);
  EXPECT_EQ(WeightAfter(puppet, R"({"root": {"rotation": {"y": 1}}})"), 1);
  EXPECT_EQ(WeightAfter(puppet, R"({"aimer": {"direction": {"x": 1}, "space": "CHARACTER"}})"), 0);
}

TEST(LookAtRangeTest, TheUpAxisIsTheScenesOrTheCharactersOrANamedVector) {
  // Rolled a quarter turn, the character has its up along -X. The aim is straight ahead around Y,
  // and 89.94 degrees off around X.
  const std::string update = R"({"root": {"rotation": {"z": 1, "w": 1}},
                                 "aimer": {"direction": {"y": 1, "z": 0.001}}})";
  EXPECT_EQ(WeightOf(ArmWithRange(), update), 1);
  EXPECT_NEAR(WeightOf(ArmWithRange(R"(, "characterUp": {"y": 5})"), update), 0.501, 1e-4);

  Puppet named(ArmWithRange(R"(, "upVector": "gravity")"));
  EXPECT_EQ(WeightAfter(named, update), 1);
  EXPECT_NEAR(named.Tick(R"({"vectors": {"gravity": {"x": 9}}})").set().final_weight(), 0.501,
              1e-4);
  EXPECT_THAT(Places(named.Tick(R"({"vectors": {"gravity": {}}})").frame().problems()),
              ElementsAre(R"(zero-length @ vectors["gravity"])"));
  EXPECT_NEAR(named.set().final_weight(), 0.501, 1e-4);

  auto scene = FromJson<v1::Scene>(R"({"up": {"x": 1}, "output": {"diagnostics": true}})");
  (*scene.mutable_rigs())["rig"] = ArmWithRange();
  auto tick =
      FromJson<v1::Tick>(R"({"spawn": [{"id": 1, "rig": "rig"}], "updates": [)" + update + "]}");
  tick.mutable_updates(0)->set_id(1);
  EXPECT_NEAR(Step(*MakeScene(scene), tick).sessions(0).sets(0).final_weight(), 0.501, 1e-4);
}

TEST(LookAtRangeTest, AScenesVectorsHaveALimit) {
  Puppet puppet(ArmWithRange(), {.limits = {.vectors = 1}});
  EXPECT_THAT(
      Places(puppet.Tick(R"({"vectors": {"a": {"x": 1}, "b": {"x": 1}}})").frame().problems()),
      ElementsAre(R"(limit-exceeded @ vectors["b"])"));
  EXPECT_THAT(puppet.Tick(R"({"vectors": {"a": {"y": 1}}})").frame().problems(), IsEmpty());
}

TEST(AimerTest, ATargetAloneIsAimedAtFromTheOriginWhichIsTheHeadElseTheRoot) {
  // It is straight ahead of a point at x = 0.7, and nearly beside the root.
  const std::string update = R"({"root": {"translation": {"z": 1e7}},
                                 "aimer": {"target": {"position": {"x": 0.7, "z": 10000000.0001}}}})";
  const auto with_bone = [](const std::string& name) {
    return ArmWithRange("", R"("bones": [{"name": ")" + name + R"(", "parent": "j2"}])");
  };
  EXPECT_NEAR(WeightOf(with_bone("forehead"), update), 0.5, 1e-3);
  EXPECT_EQ(WeightOf(with_bone("head"), update), 1);
  EXPECT_EQ(WeightOf(with_bone("mixamorig:Head"), update), 1);
  EXPECT_EQ(WeightOf(With(with_bone("skull"), R"({"roles": {"head": "skull"}})"), update), 1);
  EXPECT_EQ(WeightOf(ArmWithRange("", R"("aimer": {"origin": "grip"})"), update), 1);
}

TEST(AimerTest, WithBothTheDirectionIsWhatCounts) {
  EXPECT_EQ(WeightOf(ArmWithRange(),
                     R"({"aimer": {"direction": {"z": -1}, "target": {"position": {"z": 1}}}})"),
            0);
}

TEST(AimerTest, HasATargetOnlyWhileOneIsGivenAndItsEntityExists) {
  Puppet puppet(GatedArm(R"({"aimerHasTarget": {}})"));
  EXPECT_EQ(WeightAfter(puppet, R"({"aimer": {"target": {}}})"), 1);
  EXPECT_EQ(WeightAfter(puppet), 1);
  EXPECT_EQ(WeightAfter(puppet, AimedAt(0)), 0);
  EXPECT_EQ(WeightAfter(puppet, R"({"aimer": {"target": {"entity": "foe"}}})"), 0);
  EXPECT_EQ(puppet.Tick(R"({"entities": {"foe": {}}})").set().final_weight(), 1);
  EXPECT_EQ(WeightAfter(puppet, R"({"aimer": {}})"), 0);
}

TEST(AimerTest, BadAimersAndSettingsAreRefusedByPath) {
  Puppet puppet(ArmWithRange());
  EXPECT_THAT(
      FaultsOfUpdate(puppet, R"("aimer": {"direction": {}, "target": {"position": {"x": "NaN"}}})"),
      ElementsAre("zero-length @ updates[0].aimer.direction",
                  "not-finite @ updates[0].aimer.target.position.x"));
  EXPECT_THAT(Faults(ArmWith("", R"("aimer": {"origin": "eye", "distance": 0})")),
              ElementsAre("unknown-bone @ aimer.origin", "out-of-range @ aimer.distance"));
}

}  // namespace
}  // namespace sinew::test

#include "sinew/engine/check.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using Eigen::Quaterniond;
using Eigen::Vector3d;
using Outcome = v1::SolverDiagnostics;

// A limb from j0 to the last bone, with the slots "t" and "pole".
v1::Rig LimbRig(const std::vector<Vector3d>& offsets, const std::string& settings = "") {
  return With(LineOfBones(offsets),
              R"({"sets": [{"solvers": [{"limb": {"root": "j0", "target": "t", "pole": "pole", )" +
                  settings + R"("tip": "j)" + std::to_string(offsets.size()) + R"("}}]}]})");
}

v1::Rig ArmRig(const std::string& settings = "") {
  return LimbRig({{0.3, 0, 0}, {0.4, 0, 0}}, settings);
}
v1::Rig LegRig(const std::string& settings = "") {
  return LimbRig({{0, -0.5, 0}, {0, -0.5, 0}}, settings);
}

v1::Rig UnderParentScale(v1::Rig rig, const Vector3d& scale) {
  rig.mutable_bones(0)->set_parent("armature");
  return With(rig, R"({"bones": [{"name": "armature", "rest": {"scale": )" + Json(scale) + "}}]}");
}

std::string PoseOf(const std::string& bone, const Quaterniond& rotation) {
  return R"({"pose": {"named": {")" + bone + R"(": {"rotation": )" + Json(rotation) + "}}}}";
}

std::string FullTarget(const Vector3d& position, const Quaterniond& rotation) {
  return R"({"targets": {"t": {"position": )" + Json(position) + R"(, "rotation": )" +
         Json(rotation) + "}}}";
}

double KneeDegrees(const Puppet& leg) { return Degrees(leg.pose().LocalRotation("j1")); }

TEST(LimbTest, IsStraightAtFullReachAndAFloatStepEitherSide) {
  Puppet arm(LimbRig({{0.4, 0, 0}, {0.45, 0, 0}}));
  for (const float x : {std::nextafter(0.85F, 0.0F), 0.85F, std::nextafter(0.85F, 1.0F)}) {
    arm.Aim("t", {x, 0, 0});
    EXPECT_THAT(arm.Position("j1"), IsAt(0.4, 0, 0));
    EXPECT_THAT(arm.Position("j2"), IsAt(0.85, 0, 0));
  }
}

TEST(LimbTest, PointsStraightAtATargetOutOfReachAndGivesBothNumbers) {
  Puppet arm(ArmRig());
  arm.Aim("t", {0, 3, 4});
  EXPECT_THAT(arm.Position("j2"), IsAt(0, 0.42, 0.56));
  EXPECT_EQ(arm.solver().outcome(), Outcome::OUT_OF_REACH);
  EXPECT_EQ(arm.solver().status(), "Out of reach: the target is 5 away and the reach is 0.7.");
  EXPECT_NEAR(arm.solver().distance_left(), 4.3, 1e-5);
}

TEST(LimbTest, FoldsForATargetInsideTheSmallestReach) {
  Puppet arm(ArmRig());
  arm.Aim("t", {0.05, 0, 0});
  EXPECT_THAT(arm.Position("j1"), IsAt(-0.3, 0, 0));
  EXPECT_THAT(arm.Position("j2"), IsAt(0.1, 0, 0));
  EXPECT_NEAR(arm.solver().distance_left(), 0.05, 1e-6);
  EXPECT_FALSE(arm.solver().arrived());
  EXPECT_EQ(arm.solver().outcome(), Outcome::OUT_OF_REACH);
}

TEST(LimbTest, ATargetOnTheRootGivesTheSamePoseOnEveryTick) {
  Puppet arm(ArmRig());
  const std::string first = Bits(arm.Aim("t", {0, 0, 0}).result());
  EXPECT_NEAR(arm.Position("j2").norm(), 0.1, 1e-6);
  EXPECT_NEAR(arm.solver().distance_left(), 0.1, 1e-6);
  EXPECT_EQ(Bits(arm.Update("{}").result()), first);

  Puppet equal_bones(LegRig());
  EXPECT_THAT(equal_bones.Aim("t", {0, 0, 0}).Position("j2"), IsAt(0, 0, 0));
}

TEST(LimbTest, ABoneOfLengthZeroWarnsAndStillPoints) {
  for (const size_t zero : {0U, 1U}) {
    std::vector<Vector3d> offsets = {{0.3, 0, 0}, {0.3, 0, 0}};
    offsets[zero].setZero();
    Puppet arm(LimbRig(offsets));
    arm.Aim("t", {0, 0.1, 0});
    EXPECT_EQ(arm.frame().problems(0).code(), "zero-length");
    EXPECT_THAT(arm.Position("j2"), IsAt(0, 0.3, 0));
  }
  Puppet point(LimbRig({{0, 0, 0}, {0, 0, 0}}));
  EXPECT_THAT(point.Aim("t", {0, 0.1, 0}).Position("j2"), IsAt(0, 0, 0));
}

TEST(LimbTest, TheDistanceLeftIsMeasuredAfterLaterSolvers) {
  Puppet arm(With(ArmRig(), R"({"sets": [{"solvers": [
      {"limb": {"root": "j0", "tip": "j2", "target": "later"}}]}]})"));
  arm.Aim("t", {0.5, 0, 0}).Aim("later", {0.5, 0.2, 0});
  EXPECT_FALSE(arm.solver().arrived());
  EXPECT_NEAR(arm.solver().distance_left(), 0.2, 1e-5);
}

TEST(LimbTest, TheElbowDoesNotLeapWhenThePoleLinesUpWithTheTarget) {
  Puppet arm(LimbRig({{0.3, 0, 0}, {0.3, 0, 0}}));
  arm.Update(R"({"pose": {"named": {"j0": {"rotation": )" + Json(Turn(20, {0, 0, 1})) +
             R"(}, "j1": {"rotation": )" + Json(Turn(-40, {0, 0, 1})) + "}}}}");
  arm.Aim("pole", {1, 0, 0});
  const Vector3d elbow = arm.Aim("t", {0.4, 0.001, 0}).Position("j1");
  EXPECT_GT(elbow.y(), 0.2);
  EXPECT_THAT(arm.Aim("t", {0.4, -0.001, 0}).Position("j1"), IsNear(elbow, 0.01));

  // All the way to the pole's side, it swings round the line.
  Vector3d last = elbow;
  for (int step = 1; step < 120; ++step) {
    const Vector3d next = arm.Aim("t", {0.4, 0.0005 * step, 0}).Position("j1");
    EXPECT_THAT(next, IsNear(last, 0.02));
    last = next;
  }
  EXPECT_LT(last.y(), -0.15);
}

TEST(LimbTest, TheKneeBendsAboutOneAxisAndTheHipSuppliesTheRoll) {
  for (const v1::Rig& rig :
       {LegRig(), With(LegRig(), R"({"joints": [{"bone": "j1", "hinge": "X"}]})")}) {
    Puppet leg(rig);
    leg.Aim("pole", {1, 0, 0}).Aim("t", {0, -0.8, 0});
    EXPECT_THAT(leg.Position("j1"), IsAt(0.3, -0.4, 0));
    EXPECT_LT(Degrees(leg.pose().LocalRotation("j1"), Turn(73.7398, {1, 0, 0})), 0.001);
    EXPECT_TRUE(leg.solver().has_pole());
  }
}

TEST(LimbTest, WorksUnderAScaledArmatureAndReturnsItsScalesAsTheyWere) {
  Puppet arm(UnderParentScale(LimbRig({{30, 0, 0}, {40, 0, 0}}), {0.01, 0.01, 0.01}));
  const v1::Pose rest = arm.Update("{}").result().pose();
  arm.Aim("pole", {0, 0, 1}).Aim("t", {0.5, 0, 0});
  EXPECT_THAT(arm.Position("j1"), IsAt(0.18, 0, 0.24));
  EXPECT_THAT(arm.result().pose().scales(), testing::ElementsAreArray(rest.scales()));
  EXPECT_THAT(arm.result().pose().translations(), testing::ElementsAreArray(rest.translations()));
  EXPECT_NEAR(arm.solver().reach(), 0.7, 1e-6);
}

TEST(LimbTest, WorksOnAMirroredSide) {
  Puppet arm(UnderParentScale(ArmRig(), {-1, 1, 1}));
  arm.Aim("pole", {0, 0, 1}).Aim("t", {-0.3, 0.4, 0});
  EXPECT_THAT(arm.Position("j1"), IsAt(-0.108, 0.144, 0.24));
}

TEST(LimbTest, LeavesHelperBonesInsideTheLimbAlone) {
  for (const char* mid : {R"("mid": "j2",)", ""}) {
    Puppet arm(LimbRig({{0.15, 0, 0}, {0.15, 0, 0}, {0.2, 0, 0}, {0.2, 0, 0}}, mid));
    EXPECT_EQ(arm.Aim("pole", {0, 0, 1}).frame().problems_size(), *mid == '\0' ? 1 : 0);
    arm.Aim("t", {0, 0.5, 0});
    EXPECT_THAT(arm.Position("j2"), IsAt(0, 0.18, 0.24));
    EXPECT_THAT(arm.Position("j4"), IsAt(0, 0.5, 0));
    EXPECT_EQ(Degrees(arm.pose().LocalRotation("j1")), 0);
    EXPECT_EQ(Degrees(arm.pose().LocalRotation("j3")), 0);
  }
}

TEST(LimbTest, SoftnessKeepsTheKneeFromPoppingAndIsExactBelowItsZone) {
  const auto largest_step = [](const std::string& settings) {
    Puppet leg(LegRig(settings));
    leg.Update(PoseOf("j1", Turn(40, {1, 0, 0})));
    double last = KneeDegrees(leg.Aim("t", {0, -0.9, 0}));
    double largest = 0;
    for (int cm = 91; cm <= 105; ++cm) {
      const double knee = KneeDegrees(leg.Aim("t", {0, -0.01 * cm, 0}));
      largest = std::max(largest, std::abs(knee - std::exchange(last, knee)));
      EXPECT_TRUE(cm > 95 || std::abs(leg.Position("j2").y() + 0.01 * cm) < 1e-6) << cm;
    }
    EXPECT_LT(last, 0.01);
    return largest;
  };
  EXPECT_LT(largest_step(R"("softness": 0.05,)"), 4);
  EXPECT_NEAR(largest_step(""), 16.2, 0.1);
}

TEST(LimbTest, SoftnessDoesNotLiftAStraightLeg) {
  Puppet leg(LegRig(R"("softness": 0.05,)"));
  EXPECT_THAT(leg.Aim("t", {0, -1, 0}).Position("j1"), IsAt(0, -0.5, 0));
}

TEST(LimbTest, LapOneHundredEqualsLapOne) {
  Puppet arm(ArmRig());
  const auto lap = [&] {
    std::string bits;
    for (int step = 0; step < 6; ++step) {
      bits += Bits(arm.Aim("t", Turn(60 * step, {1, 0, 0}) * Vector3d(0.4, 0.3, 0)).result());
    }
    return bits;
  };
  const std::string first = lap();
  for (int number = 2; number < 100; ++number) lap();
  EXPECT_EQ(lap(), first);
}

TEST(LimbTest, KeepsTheIncomingBendPlaneWithoutAPole) {
  Puppet arm(ArmRig());
  arm.Update(PoseOf("j1", Turn(30, {0, 0, 1})));
  EXPECT_THAT(arm.Aim("t", {0.5, 0, 0}).Position("j1"), IsAt(0.18, -0.24, 0));
  const Vector3d behind = -0.5 * Vector3d(0.3 + 0.4 * std::sqrt(0.75), 0.2, 0).normalized();
  EXPECT_NEAR(arm.Aim("t", behind).Position("j1").z(), 0, 1e-5);
  EXPECT_THAT(arm.Position("j2"), IsNear(behind, 1e-5));
}

TEST(LimbTest, AStraightLimbBendsByItsHintOrElseAsItDoesAtRest) {
  Puppet hinted(LegRig(R"("bendHint": {"x": -1},)"));
  EXPECT_THAT(hinted.Aim("t", {0, -0.8, 0}).Position("j1"), IsAt(-0.3, -0.4, 0));

  v1::Rig rig = LegRig();
  *rig.mutable_bones(1)->mutable_rest()->mutable_rotation() = ToMessage(Turn(-10, {1, 0, 0}));
  Puppet bent_at_rest(rig);
  bent_at_rest.Update(PoseOf("j1", Quaterniond::Identity()));
  EXPECT_THAT(bent_at_rest.Aim("t", {0, -0.8, 0}).Position("j1"), IsAt(0, -0.4, -0.3));
}

TEST(LimbTest, TheTipTakesTheTargetsRotationOnlyIfThereIsOne) {
  Puppet arm(ArmRig());
  const Quaterniond wanted = Turn(100, {1, 2, 3});
  const Quaterniond local = Turn(25, {0, 1, 0});
  arm.Update(PoseOf("j2", local)).Update(FullTarget({0.3, 0.3, 0}, wanted));
  EXPECT_LT(Degrees(arm.pose().Rotation("j2"), wanted), 1e-3);
  const double whole_turn = Degrees(arm.pose().LocalRotation("j2"), local);
  EXPECT_LT(Degrees(arm.Aim("t", {0.3, 0.3, 0}).pose().LocalRotation("j2"), local), 1e-5);

  Puppet loose(ArmRig(R"("rotationWeight": 0.25,)"));
  loose.Update(PoseOf("j2", local)).Update(FullTarget({0.3, 0.3, 0}, wanted));
  EXPECT_NEAR(Degrees(loose.pose().LocalRotation("j2"), local), whole_turn / 4, 1e-3);
}

TEST(LimbTest, TwistBonesShareOutTheTipsRoll) {
  Puppet arm(With(LimbRig({{0.3, 0, 0}, {0.1, 0, 0}, {0.1, 0, 0}, {0.2, 0, 0}},
                          R"("mid": "j1", "twistBones": [{"bone": "j3"}, {"bone": "j2"},
                                                         {"bone": "cuff", "share": 0.9}],)"),
                  R"({"bones": [{"name": "cuff", "parent": "j1"}]})"));
  arm.Update(FullTarget({0.7, 0, 0}, Turn(80, {1, 0, 0})));
  EXPECT_THAT(arm.Position("j4"), IsAt(0.7, 0, 0));
  for (const auto& [bone, degrees] :
       {std::pair{"j1", 0}, {"j2", 20}, {"j3", 40}, {"j4", 80}, {"cuff", 72}}) {
    EXPECT_LT(Degrees(arm.pose().Rotation(bone), Turn(degrees, {1, 0, 0})), 1e-3) << bone;
  }
}

TEST(LimbTest, WarnsOfAJointThatATwistBoneWouldBreak) {
  const v1::Rig arm = LimbRig({{0.3, 0, 0}, {0.1, 0, 0}, {0.2, 0, 0}},
                              R"("mid": "j1", "twistBones": [{"bone": "j2"}],)");
  EXPECT_THAT(Places(CheckRig(arm).problems()), testing::IsEmpty());
  for (const std::string bone : {"j2", "j3"}) {
    const v1::Rig hinged = With(arm, R"({"joints": [{"hinge": "X", "bone": ")" + bone + R"("}]})");
    EXPECT_THAT(Places(CheckRig(hinged).problems()),
                testing::Contains("no-effect @ sets[0].solvers[0].limb.twist_bones[0]"));
  }
}

TEST(LimbTest, AKneesLimitHoldsAndIsReported) {
  Puppet leg(With(LegRig(), R"({"joints": [
      {"bone": "j1", "hinge": "X", "limit": {"minDegrees": -5, "maxDegrees": 90}}]})"));
  // A knee that comes in bent backward, and sideways, still bends the one way that it can.
  leg.Update(PoseOf("j1", Turn(-4, {1, 0, 0.5}))).Aim("pole", {0, 0, 1}).Aim("t", {0, -0.8, 0});
  EXPECT_THAT(leg.Position("j1"), IsAt(0, -0.4, 0.3));
  EXPECT_FALSE(leg.solver().clamped());

  leg.Aim("t", {0, -0.2, 0});
  EXPECT_LT(Degrees(leg.pose().LocalRotation("j1"), Turn(90, {1, 0, 0})), 1e-3);
  EXPECT_THAT(leg.Position("j2"), IsAt(0, -std::sqrt(0.5), 0));
  EXPECT_TRUE(leg.solver().clamped());
  EXPECT_EQ(leg.solver().outcome(), Outcome::LIMITED);
}

TEST(LimbTest, ALimitedHingeBlendsByItsAngleAndNotThroughItsForbiddenPart) {
  Puppet leg(With(LegRig(), R"({"joints": [
      {"bone": "j2", "hinge": "Y", "limit": {"minDegrees": -160, "maxDegrees": 160}}]})"));
  leg.Update(PoseOf("j2", Turn(-150, {0, 1, 0}))).Update(R"({"globalWeight": 0.4})");
  leg.Update(FullTarget({0, -1, 0}, Turn(150, {0, 1, 0})));
  EXPECT_LT(Degrees(leg.pose().LocalRotation("j2"), Turn(-30, {0, 1, 0})), 1e-3);
}

TEST(LimbTest, AHingeThatLeansAlongTheBonesStillArrives) {
  Puppet leg(With(LegRig(), R"({"joints": [
      {"bone": "j1", "hinge": "CUSTOM", "customAxis": {"x": 1, "y": 0.3}}]})"));
  EXPECT_THAT(leg.Aim("t", {0.2, -0.6, 0.1}).Position("j2"), IsAt(0.2, -0.6, 0.1));
  EXPECT_LT(Degrees(leg.pose().LocalRotation("j1").vec(), Vector3d(1, 0.3, 0)), 1e-3);
}

TEST(LimbTest, TwoHingesTakeTheBendThatArrivesAndBetweenEqualsThePoles) {
  const std::string elbow = R"({"bone": "j1", "hinge": "Z"}]})";
  Puppet planar(With(ArmRig(), R"({"joints": [{"bone": "j0", "hinge": "Z"}, )" + elbow));
  for (const double side : {1, -1}) {
    planar.Aim("pole", {0, side, 0}).Aim("t", {0.5, 0, 0});
    EXPECT_THAT(planar.Position("j1"), IsAt(0.18, 0.24 * side, 0));
    EXPECT_THAT(planar.Position("j2"), IsAt(0.5, 0, 0));
  }
  Puppet limited(
      With(ArmRig(),
           R"({"joints": [{"bone": "j0", "hinge": "Z", "limit": {"maxDegrees": 90}}, )" + elbow));
  EXPECT_THAT(limited.Aim("t", {0.5, 0.1, 0}).Position("j2"), IsAt(0.5, 0.1, 0));
}

TEST(LimbTest, WaitsWithoutAnErrorWhileItsSlotIsEmpty) {
  Puppet arm(ArmRig());
  arm.Update("{}");
  EXPECT_EQ(arm.solver().outcome(), Outcome::WAITING);
  EXPECT_TRUE(arm.solver().has_ready());
  EXPECT_FALSE(arm.solver().ready());
  EXPECT_EQ(arm.solver().error(), "");
  EXPECT_EQ(arm.solver().bone_count(), 3);
}

}  // namespace
}  // namespace sinew::test

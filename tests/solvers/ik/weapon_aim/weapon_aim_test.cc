#include "sinew/engine/check.h"
#include "tests/support/figures.h"
#include "tests/support/side_view.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;
using Outcome = v1::SolverDiagnostics;

const Vector3d kShoulders(0, 1.43, 0);
constexpr const char* kArmBones[] = {"leftUpperArm",  "leftLowerArm",  "leftHand",
                                     "rightUpperArm", "rightLowerArm", "rightHand"};

// At rest it holds a level weapon in its right hand, which points 5.7 degrees to the left. The ray
// passes 0.15 under the shoulders, and the left hand is off the foregrip.
v1::Rig Guard(const std::string& settings = "") {
  v1::Rig rig = With(Figure(R"({"weaponAim": {"target": "t", "muzzle": "muzzle",
                                              "foregrip": "foregrip"}})"),
                     R"({"sockets": [
      {"name": "muzzle", "bone": "rightHand", "rear": {"y": 0.05}, "front": {"x": 0.05, "y": 0.05, "z": 0.5}},
      {"name": "foregrip", "bone": "rightHand", "offset": {"translation": {"x": 0.02, "z": 0.12},
                                                           "rotation": {"z": 1, "w": 1}}}]})");
  for (v1::Bone& bone : *rig.mutable_bones()) {
    const double out = bone.name().starts_with("left") ? 1 : -1;
    v1::Vec3& offset = *bone.mutable_rest()->mutable_translation();
    if (bone.name().ends_with("LowerArm")) offset = ToMessage(Vector3d(out * 0.05, -0.3, 0));
    if (bone.name().ends_with("Hand")) offset = ToMessage(Vector3d(out * -0.15, 0.1, 0.25));
  }
  rig.mutable_sets(0)->mutable_solvers(0)->mutable_weapon_aim()->MergeFrom(
      FromJson<v1::WeaponAim>("{" + settings + "}"));
  return rig;
}

v1::WeaponAim& WeaponOf(v1::Rig& rig) {
  return *rig.mutable_sets(0)->mutable_solvers(0)->mutable_weapon_aim();
}

void ExpectOnlyTheseTurned(const v1::Rig& rig, const Oracle& pose, const std::string& pattern) {
  for (const v1::Bone& bone : rig.bones()) {
    if (testing::Value(bone.name(), testing::MatchesRegex(pattern))) continue;
    EXPECT_EQ(pose.LocalRotation(bone.name()).coeffs(), Eigen::Vector4d(0, 0, 0, 1)) << bone.name();
  }
}

TEST(WeaponAimTest, TheWeaponOrbitsTheShouldersUntilItsRayMeetsTheTargetFromTheSide) {
  const Oracle rest(Guard());
  Puppet guard(Guard());
  for (const double distance : {1.0, 5.0, 1e9}) {
    for (const double pitch : {-44, -10, 0, 30}) {
      const Vector3d target = AtPitch(kShoulders, pitch, distance) + Vector3d(3, 0, 0);
      const Oracle pose = guard.Aim("t", target).pose();
      EXPECT_LT(MissFromSide(pose, target), 0.002);
      const double raised = pitch + std::asin(0.15 / distance) * 180 / std::numbers::pi;
      const Eigen::Quaterniond turn = Turn(-raised, {1, 0, 0});
      EXPECT_THAT(
          pose.Position("rightHand"),
          IsNear(Vector3d(kShoulders + turn * (rest.Position("rightHand") - kShoulders)), 1e-5));
      EXPECT_LT(Degrees(pose.Rotation("rightHand"), turn), 0.002);
      EXPECT_LT(Degrees(pose.Rotation("leftHand"), turn), 0.002);
      EXPECT_LT(pose.Distance("leftHand", "foregrip"), 1e-5);
      ExpectOnlyTheseTurned(Guard(), pose, ".*(Arm|Hand)");
      EXPECT_EQ(guard.solver().status(), "Arrived.");
      EXPECT_FALSE(guard.solver().clamped());
      EXPECT_NEAR(guard.solver().pitch_degrees(), raised, 0.002);
    }
  }
}

TEST(WeaponAimTest, ItHoldsItsPitchLimitForATargetThatIsSteeperOrBehind) {
  for (const int limit : {45, 20, 0}) {
    Puppet guard(Guard(limit == 45 ? "" : R"("maxPitchDegrees": )" + std::to_string(limit)));
    for (const double pitch : {60, 90, 135, 179, -60, -90, -135, -179}) {
      const Vector3d target = AtPitch(kShoulders, pitch, 4);
      const Oracle pose = guard.Aim("t", target).pose();
      EXPECT_NEAR(Pitch(Barrel(pose)), std::copysign(limit, pitch), 0.002) << pitch;
      EXPECT_TRUE(guard.solver().clamped());
      EXPECT_EQ(guard.solver().outcome(), Outcome::LIMITED);
      EXPECT_NEAR(guard.solver().degrees_left(), MissFromSide(pose, target), 0.002);
    }
  }
}

TEST(WeaponAimTest, YawMakesUpTheSidewaysPartAsFarAsItMay) {
  Puppet guard(Guard(R"("maxYawDegrees": 15)"));
  for (const Vector3d& target : {Vector3d(0, 1.4, 2), Vector3d(0.9, 3, 3), Vector3d(-0.4, -1, 4)}) {
    EXPECT_LT(Miss(guard.Aim("t", target).pose(), target), 0.002);
    EXPECT_EQ(guard.solver().outcome(), Outcome::ARRIVED);
  }
  const Vector3d aside(4, 3, 4);
  const Oracle pose = guard.Aim("t", aside).pose();
  EXPECT_NEAR(Heading(Barrel(pose)), Heading({0.05, 0, 0.5}) + 15, 0.002);
  EXPECT_LT(MissFromSide(pose, aside), 0.002);
  EXPECT_EQ(guard.solver().outcome(), Outcome::LIMITED);
  EXPECT_NEAR(guard.solver().degrees_left(), Miss(pose, aside), 0.002);
}

TEST(WeaponAimTest, ATargetThatIsTooNearDrawsTheMuzzleTowardItAndOneOnThePivotDoesNothing) {
  Puppet guard(Guard());
  const Oracle pose = guard.Aim("t", AtPitch(kShoulders, 10, 0.5)).pose();
  EXPECT_NEAR(Pitch(pose.Position("muzzle") - kShoulders), 10, 0.002);
  EXPECT_EQ(guard.solver().outcome(), Outcome::OUT_OF_REACH);
  EXPECT_THAT(guard.solver().status(), testing::HasSubstr("too near"));
  EXPECT_NEAR(Pitch(Barrel(guard.Aim("t", kShoulders).pose())), 0, 0.002);
}

TEST(WeaponAimTest, ATargetThatFliesInAndThroughThePivotNeverMakesTheWeaponLeap) {
  Puppet guard(Guard(R"("maxYawDegrees": 20)"));
  std::optional<Vector3d> last;
  for (int step = 200; step >= -50; --step) {
    const Vector3d barrel = Barrel(guard.Aim("t", AtPitch(kShoulders, 15, step * 0.005)).pose());
    ASSERT_LT(Degrees(barrel, last.value_or(barrel)), 3) << step;
    last = barrel;
  }
}

// From a pivot at the foot, the arm cannot follow the orbit down.
TEST(WeaponAimTest, TheWristKeepsTheAimWhenTheArmIsTooShortForTheOrbit) {
  Puppet guard(Guard(R"("pivot": "rightFoot")"));
  const Vector3d target = AtPitch(kShoulders, -40, 3);
  const Oracle pose = guard.Aim("t", target).pose();
  EXPECT_LT(Bend(pose, "rightUpperArm", "rightLowerArm", "rightHand").norm(), 1e-3);
  EXPECT_LT(MissFromSide(pose, target), 0.002);
  EXPECT_TRUE(guard.solver().parts(0).arrived());
  EXPECT_EQ(guard.solver().outcome(), Outcome::OUT_OF_REACH);
  EXPECT_THAT(guard.solver().status(), testing::StartsWith("grip: Out of reach"));
  EXPECT_NEAR(guard.solver().distance_left(), pose.Distance("leftHand", "foregrip"), 1e-6);
}

TEST(WeaponAimTest, ANamedPivotIsWhatTheHandOrbits) {
  Puppet guard(Guard(R"("pivot": "spine")"));
  const Vector3d target(0, 3, 5);
  const Oracle pose = guard.Aim("t", target).pose();
  EXPECT_LT(MissFromSide(pose, target), 0.002);
  EXPECT_NEAR(pose.Distance("spine", "rightHand"), Oracle(Guard()).Distance("spine", "rightHand"),
              1e-5);
}

TEST(WeaponAimTest, ElbowHintsPickTheBendSides) {
  Puppet guard(Guard(R"("holdingArm": {"pole": "r"}, "otherArm": {"pole": "l"})"));
  guard.Aim("r", {-0.2, 9, 0}).Aim("l", {0.2, -9, 0});
  const Oracle pose = guard.Aim("t", {0, 2, 5}).pose();
  EXPECT_GT(Bend(pose, "rightUpperArm", "rightLowerArm", "rightHand").normalized().y(), 0.8);
  EXPECT_LT(Bend(pose, "leftUpperArm", "leftLowerArm", "leftHand").normalized().y(), -0.8);
  EXPECT_TRUE(guard.solver().arrived());
  EXPECT_TRUE(guard.solver().parts(1).has_pole());
}

TEST(WeaponAimTest, TheOtherHandCanTakeTheForegripsRotation) {
  const Oracle pose = Puppet(Guard(R"("matchGripRotation": true)")).Aim("t", {0, 3, 5}).pose();
  EXPECT_LT(Degrees(pose.Rotation("leftHand"), pose.Rotation("foregrip")), 0.002);
}

TEST(WeaponAimTest, TheMuzzleSaysWhichHandHoldsAndWithoutAForegripTheOtherArmIsLeft) {
  v1::Rig rig = Guard();
  rig.mutable_sockets(0)->set_bone("leftHand");
  WeaponOf(rig).clear_foregrip();
  Puppet guard(rig);
  const Vector3d target(0, 3, 5);
  EXPECT_LT(MissFromSide(guard.Aim("t", target).pose(), target), 0.002);
  ExpectOnlyTheseTurned(rig, guard.pose(), "left.*(Arm|Hand)");
  EXPECT_FALSE(guard.solver().has_distance_left());
}

TEST(WeaponAimTest, PartWeightBlendsEachBoneTowardTheFullSolution) {
  const Vector3d target(0, 4, 5);
  const Oracle full = Puppet(Guard()).Aim("t", target).pose();
  Puppet guard(Guard());
  const Oracle part = guard.Update(R"({"globalWeight": 0.25})").Aim("t", target).pose();
  for (const char* bone : kArmBones) {
    const auto wanted = Eigen::Quaterniond::Identity().slerp(0.25, full.LocalRotation(bone));
    EXPECT_LT(Degrees(part.LocalRotation(bone), wanted), 0.002) << bone;
  }
  EXPECT_EQ(guard.solver().outcome(), Outcome::PARTIAL);
  EXPECT_GT(guard.solver().degrees_left(), 15);
  EXPECT_NEAR(guard.solver().degrees_left(), MissFromSide(part, target), 0.002);
  EXPECT_NEAR(guard.solver().distance_left(), part.Distance("leftHand", "foregrip"), 1e-6);
}

TEST(WeaponAimTest, TolerancesDecideWhatHasArrived) {
  for (const auto& [settings, arrived] :
       {std::pair(R"("toleranceDegrees": 3, "tolerance": 0.1)", true),
        std::pair(R"("toleranceDegrees": 3)", false), std::pair(R"("tolerance": 0.1)", false)}) {
    Puppet guard(Guard(settings));
    guard.Update(R"({"globalWeight": 0.95})").Aim("t", {0, 4, 5});
    EXPECT_EQ(guard.solver().arrived(), arrived) << settings;
  }
}

TEST(WeaponAimTest, JointLimitsHoldAndAreReported) {
  Puppet guard(With(Guard(R"("holdingArm": {"pole": "r"})"), R"({"joints": [{"bone": "rightHand",
      "limit": {"axis": {"x": 1}, "minDegrees": -2, "maxDegrees": 2}}]})"));
  const Oracle pose = guard.Aim("r", {-9, 9, 0}).Aim("t", {0, 4, 5}).pose();
  EXPECT_NEAR(Degrees(pose.LocalRotation("rightHand")), 2, 0.002);
  EXPECT_FALSE(guard.solver().arrived());
  EXPECT_EQ(guard.solver().parts(0).outcome(), Outcome::LIMITED);
  EXPECT_EQ(guard.solver().parts(0).joint_angles(0).bone(), "rightHand");
}

TEST(WeaponAimTest, TheReportedRayIsInWorldSpaceAndOnTheFinalPose) {
  Puppet guard(
      With(Guard(), R"({"sets": [{"solvers": [{"aim": {"tip": "spine", "target": "s"}}]}]})"));
  guard.Update(RootAt({1e5, 2, -7}, 90)).Aim("t", {1e5 + 5, 5, -7});
  EXPECT_TRUE(guard.solver().arrived());
  const Oracle pose = guard.Aim("s", {1e5 + 5, 1, -7}).pose();
  EXPECT_THAT(ToEigen(guard.solver().muzzle_position()), IsNear(pose.Position("muzzle"), 1e-5));
  EXPECT_THAT(ToEigen(guard.solver().muzzle_direction()), IsNear(Barrel(pose), 1e-5));
  EXPECT_EQ(guard.solver().outcome(), Outcome::PARTIAL);
}

TEST(WeaponAimTest, ItFollowsTheRigsForwardAndUp) {
  v1::Rig rig = With(Guard(), R"({"up": {"z": 1}, "forward": {"y": -1, "z": 0.3}})");
  const Eigen::Quaterniond z_up = Turn(90, {1, 0, 0});
  *rig.mutable_bones(0)->mutable_rest()->mutable_rotation() = ToMessage(z_up);
  Puppet guard(rig);
  const Vector3d target(2, 3, 5);
  v1::Transform stood_up;
  *stood_up.mutable_rotation() = ToMessage(z_up.inverse());
  EXPECT_LT(MissFromSide(guard.Aim("t", z_up * target).pose().Place(stood_up), target), 0.002);
}

TEST(WeaponAimTest, ASessionCanSwapItsWeaponOrHideIt) {
  Puppet guard(Guard());
  const Vector3d target(0, 3, 5);
  guard.Update(
      R"({"sockets": {"muzzle": {"translation": {"y": 0.3}, "rotation": {"x": 1, "w": 4}}}})");
  const v1::SolverDiagnostics swapped = guard.Aim("t", target).solver();
  EXPECT_LT(Degrees(guard.pose().Rotation("rightHand") * Turn(28.0725, {1, 0, 0}),
                    Turn(-Pitch(target - guard.pose().World("rightHand") * Vector3d(0, 0.3, 0)),
                         {1, 0, 0})),
            0.002);
  EXPECT_TRUE(swapped.parts(0).arrived());

  guard.Update(R"({"sockets": {"muzzle": {"scale": {}}}})");
  ExpectOnlyTheseTurned(Guard(), guard.pose(), "none");
  EXPECT_FALSE(guard.solver().arrived());
}

TEST(WeaponAimTest, WithoutATargetOrAWeightItDoesNothing) {
  Puppet guard(Guard());
  ExpectOnlyTheseTurned(Guard(), guard.Update("{}").pose(), "none");
  EXPECT_EQ(guard.solver().status(), R"(Waiting for a target in slot "t".)");
  EXPECT_THAT(ToEigen(guard.solver().muzzle_position()), IsAt(-0.05, 1.28, 0.75));
  guard.Update(R"({"globalWeight": 0})").Aim("t", {0, 3, 5});
  ExpectOnlyTheseTurned(Guard(), guard.pose(), "none");
  EXPECT_EQ(guard.solver().outcome(), Outcome::OFF);
}

TEST(WeaponAimTest, EachBadSettingIsReportedByPath) {
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {R"("maxPitchDegrees": 91)", "out-of-range", "max_pitch_degrees"},
      {R"("maxYawDegrees": -1)", "out-of-range", "max_yaw_degrees"},
      {R"("tolerance": -1)", "out-of-range", "tolerance"},
      {R"("toleranceDegrees": "NaN")", "not-finite", "tolerance_degrees"},
      {R"("muzzle": "muzle")", "unknown-bone", "muzzle"},
      {R"("muzzle": "head")", "missing", "holding_arm"},
      {R"("muzzle": "rightLowerArm")", "not-below", "muzzle"},
      {R"("foregrip": "head")", "not-below", "foregrip"},
      {R"("pivot": "nowhere")", "unknown-bone", "pivot"},
      {R"("holdingArm": {"target": "t"})", "conflict", "holding_arm.target"},
      {R"("holdingArm": {"role": "tail"})", "unknown-role", "holding_arm.role"},
      {R"("otherArm": {"softness": 2})", "out-of-range", "other_arm.softness"},
      {R"("otherArm": {"role": "rightArm"})", "conflict", "other_arm"},
      {R"("otherArm": {"root": "spine", "mid": "leftLowerArm", "tip": "leftHand"})", "conflict",
       "other_arm"},
  };
  const std::string solver = " @ sets[0].solvers[0].weapon_aim.";
  for (const auto& [settings, code, path] : cases) {
    EXPECT_THAT(Places(CheckRig(Guard(settings)).problems()),
                testing::ElementsAre(code + solver + path));
  }
  v1::Rig no_roles = Guard(R"("holdingArm": {"root": "rightUpperArm", "tip": "rightHand"})");
  no_roles.clear_roles();
  WeaponOf(no_roles).clear_target();
  EXPECT_THAT(
      Places(CheckRig(no_roles).problems()),
      testing::ElementsAre("missing" + solver + "target", "missing" + solver + "other_arm"));
}

TEST(SocketTest, TwoPointsGiveItsPlaceAndItsDirection) {
  for (const Vector3d& way : {Vector3d(1, -2, 3), Vector3d(0, 0, -1), Vector3d(1e-9, 0, -1)}) {
    const Vector3d front(1, 2, 3);
    Puppet puppet(With(LineOfBones({}), R"({"sockets": [{"name": "s", "bone": "j0", "front": )" +
                                            Json(front) + R"(, "rear": )" +
                                            Json(Vector3d(front - way)) + "}]}"));
    const v1::Transform placed =
        puppet.Update(R"({"output": {"world": ["s"]}})").result().world().at("s");
    EXPECT_THAT(ToEigen(placed.translation()), IsNear(front, 1e-6));
    EXPECT_LT(Degrees(ToEigen(placed.rotation()) * Vector3d::UnitZ(), way), 1e-4);
  }
}

TEST(SocketTest, PointsThatGiveNoDirectionOrFightAnOffsetAreRefused) {
  for (const auto& [socket, problem] :
       {std::pair(R"("front": {})", "zero-length @ sockets[0].front"),
        std::pair(R"("rear": {"x": 1})", "missing @ sockets[0].front"),
        std::pair(R"("front": {"x": 1}, "rear": {"y": "NaN"})", "not-finite @ sockets[0].rear.y"),
        std::pair(R"("front": {"x": 1}, "offset": {})", "conflict @ sockets[0].offset")}) {
    const v1::Rig rig =
        With(LineOfBones({}), std::string(R"({"sockets": [{"name": "s", )") + socket + "}]}");
    EXPECT_THAT(Places(CheckRig(rig).problems()), testing::ElementsAre(problem));
  }
}

}  // namespace
}  // namespace sinew::test

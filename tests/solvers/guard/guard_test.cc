#include "sinew/engine/check.h"
#include "sinew/importers/mannequin.h"
#include "solvers/scene/scene_internals.h"
#include "tests/support/crowd.h"
#include "tests/support/players/guarded.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;
using testing::ElementsAre;
using testing::IsEmpty;

const Vector3d kAboutX = Vector3d::UnitX();
const Vector3d kAboutY = Vector3d::UnitY();
const Vector3d kAboutZ = Vector3d::UnitZ();

// Unused time is not saved up.
const std::string kNoCatchUp = R"("catch_up_seconds": 1e-9)";

// j0, j1 and j2, each 1 above the last.
v1::Rig GuardedLine(const std::string& guard_json, const std::string& more_json = "") {
  return With(LineOfBones({{0, 1, 0}, {0, 1, 0}}), R"({"guard": )" + guard_json + more_json + "}");
}

v1::Rig GuardedMannequin(const std::string& guard_json = "{}") {
  return With(Mannequin(),
              R"({"sets": [{"solvers": [{"humanoid": {}}]}], "guard": )" + guard_json + "}");
}

const std::string kRangedJ1 = R"("bones": [{"bone": "j1", "rotation": {
    "bend": {"min_degrees": -10, "max_degrees": 120}, "side": {"min_degrees": -5, "max_degrees": 5},
    "twist": {"min_degrees": -20, "max_degrees": 30}}}])";

// The rotation that j1 ends with, as a new session.
Eigen::Quaterniond Judged(const v1::Rig& rig, const Eigen::Quaterniond& sent) {
  return Puppet(rig).Update(Turned("j1", sent)).pose().LocalRotation("j1");
}

// Every part of every bone, at up to `wildness` times what any guard allows.
v1::Pose WildPose(std::mt19937& random, const v1::Rig& rig, double wildness) {
  v1::Pose pose = RandomPose(random, rig, 180 * wildness);
  for (const v1::Bone& bone : rig.bones()) {
    const Vector3d rest = ToEigen(bone.rest().translation());
    const Vector3d moved = rest + RandomDirection(random) * rest.norm() * wildness;
    for (int axis = 0; axis < 3; ++axis) {
      pose.add_translations(static_cast<float>(moved[axis]));
      pose.add_scales(
          static_cast<float>(Chance(random, wildness / 4) ? Uniform(random, -2, 2) : 1));
    }
  }
  return pose;
}

TEST(GuardTest, ALegalPosePassesBitForBit) {
  const v1::Rig rig = With(Mannequin(), R"({"guard": {}})");
  Puppet puppet(rig);
  std::mt19937 random(1);
  for (int tick = 0; tick < 20; ++tick) {
    const v1::Pose pose = WildPose(random, rig, 0.04);
    v1::Pose legal = pose;
    std::ranges::fill(*legal.mutable_scales(), 1.0F);
    puppet.Update(Sending(legal));
    EXPECT_THAT(Charges(puppet.frame()), IsEmpty());
    EXPECT_EQ(Bits(puppet.result().pose()), Bits(legal));
  }
}

TEST(GuardTest, HoldsTranslationsAndScalesToTheirBoxes) {
  Puppet puppet(GuardedLine(R"({"bones": [{"bone": "j1",
      "translation": {"min": {"x": -0.25}, "max": {"y": 0.5}}, "scale": {"max": {"y": 1}}}]})"));
  puppet.Update(R"({"pose": {"named": {
      "j1": {"translation": {"x": -1, "y": 1.25}, "scale": {"x": -1, "y": 1.5, "z": 1}},
      "j2": {"translation": {"y": 1.5}}}}})");
  ASSERT_THAT(Charges(puppet.frame()), ElementsAre("STRETCH j1", "SCALE j1", "STRETCH j2"));
  EXPECT_FLOAT_EQ(puppet.frame().violations(0).amount(), 0.75F);
  EXPECT_FLOAT_EQ(puppet.frame().violations(1).amount(), 2);
  EXPECT_NEAR(puppet.frame().violations(2).amount(), 0.45, 1e-6);
  EXPECT_TRUE(puppet.frame().violations(0).corrected());
  EXPECT_THAT(puppet.Position("j2"), IsAt(-0.25, 1.25 + 1.5 * 1.05, 0));
}

TEST(GuardTest, HoldsBendSideAndTwistEachToItsRange) {
  const v1::Rig rig = GuardedLine("{" + kRangedJ1 + "}");
  EXPECT_LT(Degrees(Judged(rig, Turn(-60, kAboutX)), Turn(-10, kAboutX)), 1e-3);
  EXPECT_LT(Degrees(Judged(rig, Turn(180, kAboutX + 1e-9 * kAboutY))), 120.001);
  EXPECT_LT(Degrees(Judged(rig, Turn(40, kAboutZ)), Turn(5, kAboutZ)), 1e-3);
  EXPECT_LT(Degrees(Judged(rig, Turn(100, kAboutX) * Turn(-90, kAboutY)),
                    Turn(100, kAboutX) * Turn(-20, kAboutY)),
            1e-3);

  Puppet puppet(rig);
  puppet.Update(Turned("j1", Turn(-10.4, kAboutX)));
  EXPECT_THAT(Charges(puppet.frame()), IsEmpty());
  puppet.Update(Turned("j1", Turn(-10.6, kAboutX)));
  ASSERT_THAT(Charges(puppet.frame()), ElementsAre("JOINT j1"));
  EXPECT_NEAR(puppet.frame().violations(0).amount(), 0.6, 1e-3);
}

TEST(GuardTest, HonoursTheRigsJoints) {
  const auto jointed = [](const std::string& joint, const std::string& guard = "") {
    return GuardedLine("{" + guard + "}", R"(, "joints": [{"bone": "j1", )" + joint + "}]");
  };
  const v1::Rig hinge =
      jointed(R"("hinge": "Z", "limit": {"min_degrees": 20, "max_degrees": 200})");
  EXPECT_LT(Degrees(Judged(hinge, Turn(190, kAboutZ)), Turn(190, kAboutZ)), 1e-3);
  EXPECT_LT(Degrees(Judged(hinge, Turn(230, kAboutZ)), Turn(200, kAboutZ)), 1e-3);
  EXPECT_LT(Degrees(Judged(hinge, Turn(25, kAboutX) * Turn(50, kAboutZ)), Turn(50, kAboutZ)), 1e-3);
  const v1::Rig ball = jointed(R"("cone_degrees": 30, "twist": {"max_degrees": 15})");
  const Vector3d across(1, 0, 1);
  EXPECT_LT(Degrees(Judged(ball, Turn(80, across) * Turn(70, kAboutY)),
                    Turn(30, across) * Turn(15, kAboutY)),
            1e-3);

  // The guard's own range narrows a joint, whichever way the hinge's axis points.
  const v1::Rig both =
      jointed(R"("limit": {"axis": {"x": -1}, "min_degrees": -90, "max_degrees": 90})", kRangedJ1);
  EXPECT_LT(Degrees(Judged(both, Turn(-50, kAboutX)), Turn(-10, kAboutX)), 1e-3);
  EXPECT_LT(Degrees(Judged(both, Turn(110, kAboutX)), Turn(90, kAboutX)), 1e-3);
}

TEST(GuardTest, ABoneThatTurnsTooFastFollowsAtTheLimitUntilATeleport) {
  Puppet puppet(GuardedLine(R"({"max_degrees_per_second": 100, )" + kNoCatchUp + "}"));
  puppet.Update(Turned("j1", Turn(-30, kAboutZ)), 0.1);
  EXPECT_THAT(Charges(puppet.frame()), IsEmpty());
  puppet.Update(Turned("j1", Turn(15, kAboutZ)), 0.1);
  ASSERT_THAT(Charges(puppet.frame()), ElementsAre("TURN_SPEED j1"));
  EXPECT_NEAR(puppet.frame().violations(0).amount(), 35, 1e-3);
  const std::string held = Bits(puppet.result().pose());
  EXPECT_EQ(Bits(puppet.Update("{}", 0).result().pose()), held);
  EXPECT_LT(Degrees(puppet.Update("{}", 0.3).pose().LocalRotation("j1"), Turn(10, kAboutZ)), 1e-3);
  EXPECT_THAT(Charges(puppet.Update("{}", 0.1).frame()), IsEmpty());
  EXPECT_THAT(Charges(puppet.Update(R"({"pose": {}})", 0.1).frame()), ElementsAre("TURN_SPEED j1"));
  puppet.Update(Turned("j1", Turn(170, kAboutX), R"(, "teleport": true)"));
  EXPECT_THAT(Charges(puppet.frame()), IsEmpty());
}

TEST(GuardTest, ASlowedHingeGoesRoundThroughItsRange) {
  Puppet puppet(
      GuardedLine(R"({"max_degrees_per_second": 20, )" + kNoCatchUp + "}", R"(, "joints": [
      {"bone": "j1", "hinge": "Z", "limit": {"min_degrees": -150, "max_degrees": 150}}])"));
  puppet.Update(Turned("j1", Turn(-150, kAboutZ)));
  for (int second = 1; second <= 15; ++second) {
    puppet.Update(Turned("j1", Turn(150, kAboutZ)), 1);
    EXPECT_LT(Degrees(puppet.pose().LocalRotation("j1"), Turn(-150 + 20 * second, kAboutZ)), 0.01);
  }
}

TEST(GuardTest, UnusedTimeIsSavedOnlyUpToTheCatchUp) {
  Puppet puppet(GuardedLine(R"({"max_degrees_per_second": 100, "catch_up_seconds": 0.2})"));
  puppet.Update(R"({"pose": {}})", 0.1);
  for (int tick = 1; tick <= 9; ++tick) {
    puppet.Update(tick % 3 == 0 ? Turned("j1", Turn(10 * tick, kAboutZ)) : "{}", 0.1);
    EXPECT_THAT(Charges(puppet.frame()), IsEmpty()) << tick;
  }
  puppet.Update("{}", 100).Update(R"({"pose": {}})", 0.1);
  EXPECT_LT(Degrees(puppet.pose().LocalRotation("j1"), Turn(60, kAboutZ)), 0.01);
  EXPECT_LT(Degrees(puppet.Update("{}", 0.1).pose().LocalRotation("j1"), Turn(50, kAboutZ)), 0.01);
}

TEST(GuardTest, ASessionThatSkipsTicksHasAllTheirTime) {
  Puppet puppet(GuardedLine(R"({"max_degrees_per_second": 100, )" + kNoCatchUp + "}"));
  puppet.Update(R"({"pose": {}, "update_period": 4})", 0.1);
  int updates = 0;
  for (int tick = 1; tick <= 12; ++tick) {
    puppet.Update(Turned("j1", Turn(tick * (tick <= 8 ? 9 : 14), kAboutZ)), 0.1);
    updates += puppet.frame().sessions_size();
    EXPECT_EQ(puppet.frame().violations_size(), tick > 8 ? puppet.frame().sessions_size() : 0);
  }
  EXPECT_EQ(updates, 3);
}

TEST(GuardTest, ARuleCanOnlyReportOrBeOff) {
  const std::string cheat = R"({"pose": {"named": {"j1": {"translation": {"y": 2},
      "scale": {"x": 2, "y": 2, "z": 2}, "rotation": {"z": 1}}}}})";
  Puppet puppet(GuardedLine(R"({"rules": {"stretch": "REPORT", "scale": "OFF", "joint": "REPORT",
      "turn_speed": "REPORT"}, )" +
                            kNoCatchUp + "," + kRangedJ1 + "}"));
  puppet.Update(R"({"pose": {}})").Update(cheat);
  ASSERT_THAT(Charges(puppet.frame()), ElementsAre("STRETCH j1", "JOINT j1", "TURN_SPEED j1"));
  EXPECT_FALSE(puppet.frame().violations(0).corrected());
  EXPECT_THAT(puppet.Position("j2"), IsAt(0, 0, 0));
  EXPECT_THAT(Charges(puppet.Update("{}").frame()), ElementsAre("STRETCH j1", "JOINT j1"));
}

TEST(GuardTest, ASessionCanTurnItOffAndKeepsWhatItSent) {
  Puppet puppet(GuardedLine("{" + kRangedJ1 + "}"));
  puppet.Update(Turned("j1", Turn(-90, kAboutX)));
  puppet.Update(R"({"guarded": false})");
  EXPECT_THAT(Charges(puppet.frame()), IsEmpty());
  EXPECT_THAT(puppet.Position("j2"), IsAt(0, 1, -1));
  // What it did meanwhile is not held against it.
  puppet.Update(Turned("j1", Turn(110, kAboutX), R"(, "guarded": true)"));
  EXPECT_THAT(Charges(puppet.frame()), IsEmpty());

  puppet.Update(Turned("j1", Turn(125, kAboutX)));
  EXPECT_THAT(Charges(puppet.frame()), ElementsAre("JOINT j1"));
  puppet.Tick(R"({"blocks": [{"ids": "AQAAAAAAAAA=", "guarded": "AA=="}]})");
  EXPECT_THAT(Charges(puppet.frame()), IsEmpty());
}

TEST(GuardTest, JudgesTheStreamedPoseBeforeItIsBlendedAndNeverAClip) {
  Puppet puppet(GuardedLine("{" + kRangedJ1 + "}", R"(, "clips": [{"name": "odd", "tracks": [
      {"bone": "j1", "rotation": {"times": [0], "values": [-0.5, 0, 0, 0.8660254]}}]}])"));
  puppet.Update(R"({"play": [{"state": "odd"}]})");
  EXPECT_THAT(Charges(puppet.frame()), IsEmpty());
  EXPECT_LT(Degrees(puppet.pose().LocalRotation("j1"), Turn(-60, kAboutX)), 1e-3);
  puppet.Update(Turned("j1", Turn(-100, kAboutX), R"(, "pose_weight": 0.5)"));
  EXPECT_LT(Degrees(puppet.pose().LocalRotation("j1"), Turn(-35, kAboutX)), 1e-3);
  EXPECT_THAT(Charges(puppet.Update(R"({"reset_pose": true})").frame()), IsEmpty());
}

TEST(GuardTest, TheCorrectedOutputShowsEveryCorrection) {
  const v1::Rig rig = With(Mannequin(), R"({"guard": {}})");
  std::mt19937 random(2);
  v1::SessionUpdate update = Sending(WildPose(random, rig, 1));
  const Oracle whole = Puppet(rig).Update(update).pose();
  update.mutable_output()->set_bones(v1::Output::CORRECTED);
  const Oracle laid =
      Oracle(rig).Lay(update.pose()).Lay(Puppet(rig).Update(update).result().pose());
  for (const v1::Bone& bone : rig.bones()) {
    EXPECT_EQ(laid.World(bone.name()).matrix(), whole.World(bone.name()).matrix()) << bone.name();
  }
}

TEST(GuardTest, CorrectedPosesAreLegalWhenSentAgain) {
  const v1::Rig rig = With(Mannequin(), R"({"guard": {}, "joints": [
      {"bone": "leftLowerLeg", "hinge": "X"}, {"bone": "neck", "cone_degrees": 20},
      {"bone": "rightLowerArm", "hinge": "Y", "limit": {"min_degrees": -170, "max_degrees": 170}},
      {"bone": "spine", "twist": {"min_degrees": 10, "max_degrees": 40}}]})");
  Puppet cheat(rig);
  Puppet honest(rig);
  std::mt19937 random(3);
  int too_fast = 0;
  for (int tick = 0; tick < 200; ++tick) {
    const double dt = Uniform(random, 0, 0.05);
    cheat.Update(Sending(WildPose(random, rig, 1)), dt);
    ASSERT_GT(cheat.frame().violations_size(), 20);
    honest.Update(Sending(cheat.result().pose()), dt);
    if (honest.frame().violations().empty()) {
      ASSERT_EQ(Bits(honest.result().pose()), Bits(cheat.result().pose()));
      continue;
    }
    // The hips make up for a spine that flails, however fast they must.
    ASSERT_THAT(Charges(honest.frame()),
                testing::Each(testing::ContainsRegex("^(SPIN|BODY_SPEED) ")));
    ++too_fast;
  }
  EXPECT_LE(too_fast, 4);
}

TEST(GuardTest, AFingersRolePutsNoLimitOnThePalmAboveIt) {
  const v1::Rig rig =
      With(GuardedMannequin(), R"({"roles": {"leftIndexProximal": "index"}, "bones": [
      {"name": "palm", "parent": "leftHand"},
      {"name": "index", "parent": "palm", "rest": {"translation": {"x": 0.09}}}]})");
  const auto charges = [&](const char* bone, double degrees) {
    const Eigen::AngleAxisd turn(degrees * std::numbers::pi / 180, kAboutZ);
    return Charges(Puppet(rig).Update(Turned(bone, Eigen::Quaterniond(turn))).frame());
  };
  EXPECT_THAT(charges("palm", 70), IsEmpty());
  EXPECT_THAT(charges("index", 90), IsEmpty());
  EXPECT_THAT(charges("index", 150), ElementsAre("JOINT index"));
}

const Vector3d kLeftShoulder(0.18, 1.44, 0);
const double kArmLength = std::hypot(0.29, 0.02) + std::hypot(0.26, 0.02);

TEST(GuardTest, PullsInAHandsTargetThatIsTooFarAndKeepsTheGivenOne) {
  v1::Rig rig = GuardedMannequin();
  rig.mutable_roles()->erase(
      "leftShoulder");  // Diagnostics start where a collar bone puts the arm.
  Puppet puppet(rig);
  const Vector3d root(1e6, 0, 0);
  puppet.Update(R"({"root": {"translation": {"x": 1e6}, "scale": {"x": 2, "y": 2, "z": 2}}})");
  puppet.Aim("leftHand", root + 2 * (kLeftShoulder + Vector3d(0, 0, 5)));
  ASSERT_THAT(Charges(puppet.frame()), ElementsAre("TARGET_DISTANCE leftHand"));
  const v1::Violation& violation = puppet.frame().violations(0);
  EXPECT_NEAR(violation.amount(), 5 - 1.5 * kArmLength, 1e-4);
  EXPECT_THAT(
      ToEigen(violation.legal_position()),
      IsNear(Vector3d(root + 2 * (kLeftShoulder + Vector3d(0, 0, 1.5 * kArmLength))), 1e-4));
  const auto target_distance = [&] { return puppet.solver().parts(3).target_distance(); };
  EXPECT_NEAR(target_distance(), 3 * kArmLength, 1e-4);
  puppet.Update(R"({"guarded": false})");
  EXPECT_NEAR(target_distance(), 10, 1e-4);

  // Looking at something far away is no offence.
  EXPECT_THAT(Charges(Puppet(GuardedMannequin()).Aim("look", {0, 0, 900}).frame()), IsEmpty());
}

TEST(GuardTest, SlowsATargetButNotOneThatTravelsWithTheBody) {
  Puppet puppet(GuardedMannequin(R"({"targets": [{"slot": "leftHand", "max_speed": 1}], )" +
                                 kNoCatchUp + "}"));
  const auto hand_at = [&](double y, double x, const std::string& more = "") {
    puppet.Tick(R"({"dt": 0.1, "entities": {"cup": {"translation": )" +
                Json(Vector3d(kLeftShoulder + Vector3d(x, y, 0.3))) + R"(}}, "updates": [{"id": 1,
        "targets": {"leftHand": {"entity": "cup"}}, "root": {"translation": )" +
                Json(Vector3d(x, 0, 0)) + "}" + more + "}]}");
    return Vector3d(puppet.Position("leftHand") - kLeftShoulder);
  };
  hand_at(-0.2, 0);
  EXPECT_THAT(hand_at(-0.2, 50), IsAt(50, -0.2, 0.3, 1e-4));
  EXPECT_THAT(Charges(puppet.frame()), IsEmpty());
  EXPECT_THAT(hand_at(0.3, 50), IsAt(50, -0.1, 0.3, 1e-4));
  ASSERT_THAT(Charges(puppet.frame()), ElementsAre("TARGET_SPEED leftHand"));
  EXPECT_NEAR(puppet.frame().violations(0).amount(), 0.4, 1e-4);
  EXPECT_THAT(hand_at(0.3, 50), IsAt(50, 0, 0.3, 1e-4));
  EXPECT_THAT(hand_at(0.3, 50, R"(, "teleport": true)"), IsAt(50, 0.3, 0.3, 1e-4));
}

TEST(GuardTest, ANewRigDoesNotConvictATargetThatStoodStill) {
  const v1::Rig before[] = {
      GuardedMannequin(R"({"targets": [{"slot": "leftHand", "max_speed": 0}]})"),
      GuardedMannequin(R"({"targets": [{"slot": "leftHand", "measured_from": "hips"}]})")};
  for (const v1::Rig& rig : before) {
    Puppet puppet(rig);
    puppet.Aim("leftHand", kLeftShoulder + Vector3d(0, 0, 0.3)).Update("{}");
    v1::Tick replace;
    (*replace.mutable_rigs())["rig"] =
        GuardedMannequin(R"({"targets": [{"slot": "leftHand", "max_speed": 1}]})");
    EXPECT_THAT(Charges(puppet.Tick(replace).frame()), IsEmpty());
    puppet.Aim("leftHand", kLeftShoulder + Vector3d(0.3, 0, 0));
    EXPECT_THAT(Charges(puppet.frame()), ElementsAre("TARGET_SPEED leftHand"));
  }
}

TEST(GuardTest, MeasuresATargetFromWhereTheAnimatorPutTheShoulder) {
  Puppet puppet(With(GuardedMannequin(), R"({"clips": [{"name": "prone", "tracks": [
      {"bone": "hips", "translation": {"times": [0], "values": [0, -0.22, 0]}}]}]})"));
  puppet.Update(R"({"play": [{"state": "prone"}]})").Aim("leftHand", {0.3, 0.1, 0.2});
  EXPECT_THAT(Charges(puppet.frame()), IsEmpty());
  EXPECT_THAT(puppet.Position("leftHand"), IsAt(0.3, 0.1, 0.2, 1e-4));
}

TEST(GuardTest, ListsViolationsBySessionUpToTheLimitAndCountsThemAll) {
  v1::Scene description;
  (*description.mutable_rigs())["a"] = (*description.mutable_rigs())["b"] = GuardedLine("{}");
  SceneOptions options;
  options.limits.violations = 5;
  const auto scene = MakeScene(description, options);
  v1::Tick tick;
  for (uint64_t id = 40; id > 0; --id) {
    tick.add_spawn()->set_id(id);
    tick.mutable_spawn(tick.spawn_size() - 1)->set_rig(id % 2 == 0 ? "a" : "b");
    v1::SessionUpdate& update = *tick.add_updates() =
        FromJson<v1::SessionUpdate>(R"({"pose": {"translations": [0, 0, 0, 0, 2, 0, 0, 2, 0]}})");
    update.set_id(id);
    update.set_guarded(id != 2);
  }
  const v1::Frame frame = Step(*scene, tick);
  std::vector<std::string> listed;
  for (const v1::Violation& each : frame.violations()) {
    listed.push_back(std::to_string(each.session()) + each.bone());
  }
  EXPECT_THAT(listed, ElementsAre("1j1", "1j2", "3j1", "3j2", "4j1"));
  EXPECT_THAT(Places(frame.problems()), ElementsAre("limit-exceeded @ violations"));
  EXPECT_EQ(scene->stats().violations[v1::Violation::STRETCH], 78);

  const std::array<uint64_t, 1> third = {3};
  EXPECT_EQ(scene->Inspect({}, third)->violations_size(), 2);
  const v1::Tick inputs = *SceneInternals::DescribeInputs(*scene, std::array<uint64_t, 1>{2});
  EXPECT_TRUE(inputs.updates(0).has_guarded() && !inputs.updates(0).guarded());
}

TEST(GuardTest, GivesTheSameBitsEverywhere) {
  const v1::Rig rig = GuardedMannequin(
      R"({"catch_up_seconds": 0.02, "interpolation_seconds": 0.04, "max_root_speed": 5})");
  ExpectSameBitsEverywhere(
      rig,
      [&](std::mt19937& random, int) {
        v1::SessionUpdate update;
        if (Chance(random, 0.6)) update = Sending(WildPose(random, rig, Uniform(random, -0.5, 1)));
        update.mutable_root()->mutable_translation()->set_x(Uniform(random, 0, 0.3));
        update.set_reset_pose(Chance(random, 0.1));
        update.set_teleport(Chance(random, 0.1));
        update.set_guarded(Chance(random, 0.8));
        v1::Target& target = (*update.mutable_targets())["rightHand"];
        *target.mutable_position() = ToMessage(Vector3d(kAboutY + RandomDirection(random)));
        target.set_space(Chance(random, 0.5) ? v1::Target::WORLD : v1::Target::CHARACTER);
        return update;
      },
      {.sessions = 20, .ticks = 5});
}

TEST(GuardTest, ExtremeInputLeavesEveryNumberFinite) {
  Puppet puppet(GuardedMannequin());
  for (const std::string scale : {"0", "1e-30", "1e-6", "1e6"}) {
    puppet.Tick(R"({"dt": 0, "updates": [{"id": 1, "root": {"scale": {"x": 1, "y": 1, "z": )" +
                scale + R"(}}, "targets": {"leftHand": {"position": {"x": 1e12, "z": -1e12}}},
        "pose": {"named": {"head": {"rotation": {"x": 1}, "translation": {"x": -1e12}}}}}]})");
    ASSERT_GE(puppet.frame().violations_size(), 2);
    for (const v1::Violation& violation : puppet.frame().violations()) {
      EXPECT_TRUE(std::isfinite(violation.amount()) && violation.amount() > 0);
      EXPECT_TRUE(ToEigen(violation.legal_position()).allFinite());
    }
  }
}

TEST(GuardTest, RefusesBadSettingsByPath) {
  const v1::Rig rig = With(GuardedMannequin(R"({
      "rules": {"joint": 7}, "tolerance_degrees": 0, "tolerance": "NaN", "catch_up_seconds": -1,
      "max_degrees_per_second": -1,
      "bones": [
        {"bone": "hed"},
        {"bone": "head", "translation": {"min": {"x": 1}}, "scale": {"max": {"z": -1}},
         "max_degrees_per_second": "Infinity"},
        {"bone": "head", "rotation": {"twist_axis": {}, "bend": {"min_degrees": 5}}},
        {"bone": "neck", "rotation": {"bend_axis": {"y": -2}, "side": {}}},
        {"bone": "spine", "rotation": {"bend": {"max_degrees": 10}}},
        {"bone": "chest", "rotation": {"twist_axis": {"z": 1}, "twist": {}}}],
      "targets": [{"slot": "lefthand"}, {"slot": "look", "measured_from": "eye", "max_speed": -1},
                  {"slot": "look", "max_distance": -1}]})"),
                           R"({"joints": [{"bone": "chest", "cone_degrees": 10},
      {"bone": "spine", "hinge": "X", "limit": {"min_degrees": 20, "max_degrees": 30}}]})");
  EXPECT_THAT(
      Places(CheckRig(rig).problems()),
      ElementsAre(
          "unknown-enum @ guard.rules.joint", "out-of-range @ guard.tolerance_degrees",
          "not-finite @ guard.tolerance", "out-of-range @ guard.catch_up_seconds",
          "out-of-range @ guard.max_degrees_per_second", "unknown-bone @ guard.bones[0].bone",
          "out-of-range @ guard.bones[1].translation.min.x",
          "out-of-range @ guard.bones[1].scale.max.z",
          "not-finite @ guard.bones[1].max_degrees_per_second", "duplicate @ guard.bones[2].bone",
          "zero-length @ guard.bones[2].rotation.twist_axis",
          "out-of-range @ guard.bones[2].rotation.bend.min_degrees",
          "conflict @ guard.bones[3].rotation.bend_axis", "conflict @ guard.bones[4].rotation",
          "no-effect @ guard.bones[5].rotation", "unknown-slot @ guard.targets[0].slot",
          "unknown-bone @ guard.targets[1].measured_from",
          "out-of-range @ guard.targets[1].max_speed",
          "out-of-range @ guard.targets[2].max_distance", "duplicate @ guard.targets[2].slot"));
}

}  // namespace
}  // namespace sinew::test

#include <numbers>

#include "sinew/engine/check.h"
#include "tests/support/crowd.h"
#include "tests/support/figures.h"
#include "tests/support/random_geometry.h"
#include "tests/support/sanitized.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;
using Outcomes = v1::SolverDiagnostics;

constexpr double kArrived = 0.001;
constexpr const char* kAvatar = R"("preset": "HEAD_AND_HANDS")";

v1::Rig WithWholeBody(const v1::Rig& body, const std::string& settings = "") {
  return With(body, R"({"sets": [{"solvers": [{"whole_body": {)" + settings + "}}]}]}");
}

v1::Rig PulledFigure(const std::string& settings = "") { return WithWholeBody(Figure(), settings); }

void PutTarget(const std::string& slot, const Vector3d& position, v1::SessionUpdate& update,
               const std::optional<Eigen::Quaterniond>& rotation = std::nullopt) {
  v1::Target& target = (*update.mutable_targets())[slot];
  *target.mutable_position() = ToMessage(position);
  if (rotation) *target.mutable_rotation() = ToMessage(*rotation);
}

const v1::SolverDiagnostics& PartCalled(const Puppet& puppet, const std::string& name) {
  for (const v1::SolverDiagnostics& part : puppet.solver().parts()) {
    if (part.name() == name) return part;
  }
  throw std::runtime_error("no part " + name);
}

void ExpectFeetAsIn(const Oracle& before, const Oracle& pose, double unit = 1) {
  for (const char* bone : {"leftFoot", "leftToes", "rightFoot", "rightToes"}) {
    EXPECT_THAT(pose.Position(bone), IsNear(before.Position(bone), kArrived * unit)) << bone;
  }
}

Vector3d KneeOf(const Oracle& pose, const std::string& side) {
  return Bend(pose, side + "UpperLeg", side + "LowerLeg", side + "Foot");
}

// A head that is turned by `yaw`, with the hands before it.
v1::SessionUpdate Player(const Vector3d& head, double yaw) {
  const Eigen::Quaterniond turn = Turn(yaw, {0, 1, 0});
  v1::SessionUpdate update;
  PutTarget("head", head, update, turn);
  PutTarget("leftHand", head + turn * Vector3d(0.2, -0.4, 0.3), update);
  PutTarget("rightHand", head + turn * Vector3d(-0.2, -0.4, 0.3), update);
  return update;
}

TEST(WholeBodyTest, WithNoPullItLeavesThePoseBitForBit) {
  std::mt19937 random(1);
  for (const std::string settings : {"", kAvatar}) {
    const v1::Rig rig = PulledFigure(settings);
    v1::SessionUpdate update;
    *update.mutable_pose() = RandomPose(random, rig, 120);
    const v1::Pose incoming = Puppet(Figure()).Update(update).result().pose();
    Puppet puppet(rig);
    EXPECT_EQ(Bits(puppet.Update(update).result().pose()), Bits(incoming));
    EXPECT_EQ(puppet.solver().outcome(), Outcomes::WAITING);

    // Nor is a target a pull, if its effector is on it.
    const Oracle pose = puppet.pose();
    for (const char* slot : {"head", "leftHand", "rightFoot"}) {
      PutTarget(slot, pose.Position(slot), update, pose.Rotation(slot));
    }
    EXPECT_EQ(Bits(puppet.Update(update).result().pose()), Bits(incoming));
    EXPECT_EQ(puppet.solver().outcome(), Outcomes::ARRIVED);
  }
}

TEST(WholeBodyTest, ASlightPullChangesAnAnimatedPoseSlightly) {
  std::mt19937 random(2);
  v1::SessionUpdate update;
  *update.mutable_pose() = RandomPose(random, Figure(), 20);
  const auto bend = [&](const char* bone, double degrees, const Vector3d& axis) {
    *(*update.mutable_pose()->mutable_named())[bone].mutable_rotation() =
        ToMessage(Turn(degrees, axis));
  };
  bend("leftLowerArm", -70, {0, 1, 0});
  bend("leftLowerLeg", 30, {1, 0, 0});
  bend("rightLowerLeg", 30, {1, 0, 0});
  bend("spine", 85, {1, 0, 0});  // More than its anatomy allows.
  Puppet puppet(PulledFigure());
  const Oracle before = puppet.Update(update).pose();
  const Oracle after =
      puppet.Aim("leftHand", before.Position("leftHand") + Vector3d(0, 0.002, 0)).pose();
  const v1::Rig rig = Figure();
  for (const v1::Bone& bone : rig.bones()) {
    EXPECT_LT(Degrees(after.LocalRotation(bone.name()), before.LocalRotation(bone.name())), 1.5)
        << bone.name();
  }
}

TEST(WholeBodyTest, AHandOutOfArmsReachLeansTheSpineAndShiftsTheHipsWhileTheFeetStay) {
  const Oracle rest(Figure());
  const Vector3d target(0.3, 1.2, 0.9);
  Puppet puppet(PulledFigure());
  const Oracle pose = puppet.Aim("leftHand", target).pose();
  EXPECT_THAT(pose.Position("leftHand"), IsNear(target, kArrived));
  EXPECT_GT(Degrees(pose.LocalRotation("spine")), 5);
  EXPECT_GT(pose.Position("head").z(), 0.15);
  EXPECT_GT(pose.Position("hips").z(), 0.01);
  ExpectFeetAsIn(rest, pose);
  EXPECT_EQ(puppet.solver().outcome(), Outcomes::ARRIVED);
  EXPECT_EQ(PartCalled(puppet, "leftFoot").outcome(), Outcomes::ARRIVED);
  EXPECT_EQ(PartCalled(puppet, "head").outcome(), Outcomes::WAITING);
}

TEST(WholeBodyTest, OneConfigurationSuitsAnyAxesScaleAndFacing) {
  const Vector3d hand(0.4, 0.5, 0.6);
  const Oracle plain = Puppet(PulledFigure()).Aim("leftHand", hand).pose();
  for (const auto& [turn, scale] :
       {std::pair(Turn(180, {0, 1, 0}), 0.01), {Turn(90, {1, 0, 0}), 100}}) {
    const v1::Rig rig = WithWholeBody(Disguised(Figure(), turn, scale, 0));
    const Oracle pose = Puppet(rig).Aim("leftHand", turn * hand * scale).pose();
    for (const auto& [role, bone] : rig.roles()) {
      EXPECT_THAT(pose.Position(bone),
                  IsNear(Vector3d(turn * plain.Position(bone) * scale), 0.003 * scale))
          << bone;
    }
  }
}

TEST(WholeBodyTest, AMirroredBodyTakesTheMirroredPose) {
  const Vector3d mirror(-1, 1, 1);
  const Vector3d hand(0.4, 0.5, 0.6);
  const Oracle plain = Puppet(PulledFigure()).Aim("leftHand", hand).pose();
  v1::Rig rig = PulledFigure();
  *rig.mutable_bones(0)->mutable_rest()->mutable_scale() = ToMessage(mirror);
  const Oracle pose = Puppet(rig).Aim("leftHand", hand.cwiseProduct(mirror)).pose();
  for (const auto& [role, bone] : rig.roles()) {
    EXPECT_THAT(pose.Position(bone),
                IsNear(Vector3d(plain.Position(bone).cwiseProduct(mirror)), 0.003))
        << bone;
  }
}

TEST(WholeBodyTest, AHeadThatGoesDownBendsTheKneesForwardOrAsHinted) {
  const auto crouch = [](const std::string& settings) {
    const Oracle pose = Puppet(PulledFigure(settings)).Aim("head", {0, 1.25, 0}).pose();
    EXPECT_THAT(pose.Position("head"), IsAt(0, 1.25, 0, kArrived)) << settings;
    ExpectFeetAsIn(Oracle(Figure()), pose);
    return KneeOf(pose, "left").z();
  };
  EXPECT_GT(crouch(""), 0.2);
  EXPECT_LT(crouch(R"("bones": [{"role": "leftLowerLeg", "bend_hint": {"z": -1}}])"), -0.2);
  // With a stiffness, the leg is swept with the rest, and not solved in closed form.
  EXPECT_GT(crouch(R"("bones": [{"role": "leftLowerLeg", "stiffness": 0.1}])"), 0.2);
}

TEST(WholeBodyTest, AKneeGoesWhereItsFootPoints) {
  v1::SessionUpdate update;
  PutTarget("leftFoot", {0.1, 0.3, 0}, update, Turn(35, {0, 1, 0}));
  const Oracle pose = Puppet(PulledFigure()).Update(update).pose();
  EXPECT_LT(Degrees(pose.Rotation("leftFoot"), Turn(35, {0, 1, 0})), 0.1);
  EXPECT_LT(Degrees(KneeOf(pose, "left"), Turn(35, {0, 1, 0}) * Vector3d::UnitZ()), 8);
}

TEST(WholeBodyTest, StiffnessHoldsABoneAndThePelvisBack) {
  const auto reach = [](const std::string& settings) {
    return Puppet(PulledFigure(settings)).Aim("leftHand", {0.3, 1.2, 0.9}).pose();
  };
  const auto spine = [&](const std::string& stiffness) {
    return Degrees(reach(R"("bones": [{"bone": "spine", "stiffness": )" + stiffness + "}]")
                       .LocalRotation("spine"));
  };
  EXPECT_GT(spine("0.3"), 2 * spine("0.9"));
  EXPECT_GT(spine("0.9"), 0.1);
  EXPECT_EQ(spine("1"), 0);

  const auto shift = [&](const std::string& stiffness) {
    return (reach(R"("pelvis_stiffness": )" + stiffness).Position("hips") - Vector3d(0, 0.98, 0))
        .norm();
  };
  EXPECT_GT(shift("0"), 2 * shift("0.7"));
  EXPECT_LT(shift("1"), 1e-7);
}

TEST(WholeBodyTest, TheRestOfTheBodyMakesUpForAJointAtItsLimit) {
  const Vector3d target(0, 1.35, 0.4);
  Puppet puppet(
      With(PulledFigure(R"("bones": [{"role": "hips", "stiffness": 0.9}])"),
           R"({"joints": [{"bone": "spine", "hinge": "X", "limit": {"max_degrees": 10}}]})"));
  const Oracle pose = puppet.Aim("head", target).pose();
  EXPECT_THAT(pose.Position("head"), IsNear(target, kArrived));
  EXPECT_LT(Degrees(pose.LocalRotation("spine"), Turn(10, {1, 0, 0})), 0.01);
}

TEST(WholeBodyTest, AnatomyLimitsAJointThatTheRigDoesNot) {
  Puppet puppet(
      PulledFigure(R"("pelvis_stiffness": 1, "bones": [{"role": "hips", "stiffness": 1}])"));
  const Oracle pose = puppet.Aim("head", {0, 1.18, -0.4}).pose();
  EXPECT_LT(Degrees(pose.LocalRotation("spine"), Turn(-45, {1, 0, 0})), 0.01);
  EXPECT_EQ(puppet.solver().outcome(), Outcomes::LIMITED);
}

TEST(WholeBodyTest, WeightsTakeAnEffectorPartOfTheWay) {
  v1::SessionUpdate update;
  PutTarget("head", {0, 1.38, 0.2}, update, Turn(40, {0, 1, 0}));
  Puppet puppet(PulledFigure(R"("effectors": [
      {"role": "head", "position_weight": 0.5, "rotation_weight": 0.25},
      {"role": "leftFoot", "pinned": true}, {"role": "rightFoot", "pinned": true}])"));
  const Oracle pose = puppet.Update(update).pose();
  EXPECT_THAT(pose.Position("head"), IsAt(0, 1.48, 0.1, kArrived));
  EXPECT_LT(Degrees(pose.Rotation("head"), Turn(10, {0, 1, 0})), 0.1);
  EXPECT_EQ(PartCalled(puppet, "head").outcome(), Outcomes::PARTIAL);

  Puppet turned(PulledFigure(
      R"("effectors": [{"role": "leftHand", "target": "head", "position_weight": 0}])"));
  EXPECT_LT(Degrees(turned.Update(update).pose().Rotation("leftHand"), Turn(40, {0, 1, 0})), 0.1);
  EXPECT_EQ(turned.solver().outcome(), Outcomes::ARRIVED);
}

TEST(WholeBodyTest, TheSolversWeightBlendsEachBoneAndThePelvissPlace) {
  const Oracle full = Puppet(PulledFigure(kAvatar)).Update(Player({1, 1.3, 0}, 60)).pose();
  v1::SessionUpdate update = Player({1, 1.3, 0}, 60);
  update.set_global_weight(0.25);
  const Oracle part = Puppet(PulledFigure(kAvatar)).Update(update).pose();
  EXPECT_THAT(part.Position("hips"),
              IsNear(Vector3d(0.75 * Vector3d(0, 0.98, 0) + 0.25 * full.Position("hips")), 1e-6));
  const v1::Rig rig = Figure();
  for (const v1::Bone& bone : rig.bones()) {
    const auto blended =
        Eigen::Quaterniond::Identity().slerp(0.25, full.LocalRotation(bone.name()));
    EXPECT_LT(Degrees(part.LocalRotation(bone.name()), blended), 0.01) << bone.name();
  }
}

TEST(WholeBodyTest, EffectorsThatConflictGiveASteadyCompromiseAndEachReportsItsDistance) {
  const Oracle rest(Figure());
  for (const double far : {1.5, 30.0, 1e11}) {
    SCOPED_TRACE(far);
    Puppet puppet(PulledFigure());
    v1::SessionUpdate update;
    PutTarget("leftHand", {far, 1.4, 0}, update);
    PutTarget("rightHand", {-far, 1.4, 0.2}, update);
    const std::string bits = Bits(puppet.Update(update).result());
    EXPECT_EQ(Bits(puppet.Update(update).result()), bits);
    const Oracle pose = puppet.pose();
    ExpectFeetAsIn(rest, pose);
    for (const char* hand : {"leftHand", "rightHand"}) {
      const double left =
          (pose.Position(hand) - ToEigen(update.targets().at(hand).position())).norm();
      EXPECT_NEAR(PartCalled(puppet, hand).distance_left(), left, 1e-6 * far);
      EXPECT_EQ(PartCalled(puppet, hand).outcome(), Outcomes::OUT_OF_REACH);
      EXPECT_GT(std::abs(pose.Position(hand).x()), 0.65);
    }
    const Oracle nudged = puppet.Aim("leftHand", {far, 1.401, 0}).pose();
    EXPECT_THAT(nudged.Position("head"), IsNear(pose.Position("head"), 0.003));
  }
}

TEST(WholeBodyTest, AHandThatGoesInAndOutOfReachMovesTheBodySmoothly) {
  const Oracle rest(Figure());
  Puppet puppet(PulledFigure());
  std::vector<Vector3d> heads;
  constexpr int kSteps = kSanitized ? 10 : 400;
  for (int i = 0; i < kSteps && !HasFailure(); ++i) {
    const double turn = 2 * std::numbers::pi * i / 400;
    const Vector3d target(0.7 + 0.4 * std::sin(2 * turn), 1.1 + 0.9 * std::sin(turn),
                          0.7 + 0.5 * std::cos(turn));
    const Oracle pose = puppet.Aim("leftHand", target).pose();
    ExpectFeetAsIn(rest, pose);
    heads.push_back(pose.Position("head"));
    if (i >= 2) {
      EXPECT_LT((heads[i] - 2 * heads[i - 1] + heads[i - 2]).norm(), 0.02) << i;
    }
  }
}

TEST(WholeBodyTest, FiveTargetsTakeTheBodyAnywhereAndTurnIt) {
  const Oracle rest(Figure());
  for (const double yaw : {90, 180, -135}) {
    const Eigen::Isometry3d away = Eigen::Translation3d(4, 1, -3) * Turn(yaw, {0, 1, 0});
    v1::SessionUpdate update;
    for (const char* slot : {"head", "leftHand", "rightHand", "leftFoot", "rightFoot"}) {
      PutTarget(slot, away * rest.Position(slot), update, Turn(yaw, {0, 1, 0}));
    }
    Puppet puppet(PulledFigure());
    const Oracle pose = puppet.Update(update).pose();
    EXPECT_EQ(puppet.solver().outcome(), Outcomes::ARRIVED) << puppet.solver().status();
    EXPECT_THAT(pose.Position("hips"), IsNear(Vector3d(away * rest.Position("hips")), 0.03));
    EXPECT_LT(Degrees(pose.Rotation("hips"), Turn(yaw, {0, 1, 0})), 5);
  }
}

TEST(WholeBodyTest, AHeadAndHandsBringTheBodyUnderThem) {
  for (const double yaw : {0, 100, 180}) {
    for (const double height : {1.55, 1.0}) {
      SCOPED_TRACE(testing::Message() << yaw << " degrees at " << height);
      const Vector3d head(2, height, -1);
      const Vector3d forward = Turn(yaw, {0, 1, 0}) * Vector3d::UnitZ();
      Puppet puppet(PulledFigure(kAvatar));
      const Oracle pose = puppet.Update(Player(head, yaw)).pose();
      EXPECT_EQ(puppet.solver().outcome(), Outcomes::ARRIVED) << puppet.solver().status();
      EXPECT_THAT(pose.Position("head"), IsNear(head, kArrived));
      EXPECT_THAT(Vector3d((pose.Position("leftFoot") + pose.Position("rightFoot")) / 2),
                  IsAt(2, 0.08, -1, 0.01));
      EXPECT_LT(Degrees(pose.Position("leftToes") - pose.Position("leftFoot"),
                        forward - Vector3d(0, 0.4, 0)),
                1);
      EXPECT_GT(KneeOf(pose, "left").dot(forward), 0.05);
      EXPECT_LT(Bend(pose, "leftUpperArm", "leftLowerArm", "leftHand").y(), 0);
      EXPECT_LT((pose.Position("hips") - head).dot(forward), 0.01);
    }
  }
}

TEST(WholeBodyTest, ATrackedHeadOutranksTheFeetAndTheHands) {
  v1::SessionUpdate update = Player({0, 2, 0}, 0);
  PutTarget("leftHand", {0, 2, 3}, update);
  const Oracle pose = Puppet(PulledFigure(kAvatar)).Update(update).pose();
  EXPECT_THAT(pose.Position("head"), IsAt(0, 2, 0, kArrived));
  EXPECT_GT(pose.Position("leftFoot").y(), 0.4);
}

TEST(WholeBodyTest, PinsHoldAgainstHipsAHeadOrAFootThatIsSentFarAway) {
  const Oracle rest(Figure());
  const std::string pin = R"({"role": "leftFoot", "pinned": true})";
  for (const std::string slot : {"hips", "rightFoot"}) {
    Puppet puppet(PulledFigure(R"("effectors": [{"role": ")" + slot + R"("}, )" + pin + "]"));
    EXPECT_THAT(puppet.Aim(slot, {0, 1, 30}).Position("leftFoot"),
                IsNear(rest.Position("leftFoot"), 0.01))
        << slot;
  }
  Puppet avatar(PulledFigure(kAvatar + (R"(, "effectors": [)" + pin + "]")));
  EXPECT_THAT(avatar.Update(Player({0.3, 1.45, 0}, 0)).Position("leftFoot"),
              IsNear(rest.Position("leftFoot"), kArrived));
}

TEST(WholeBodyTest, AHeadWithNoWeightCarriesNothing) {
  Puppet puppet(PulledFigure(kAvatar + std::string(R"(, "effectors": [
      {"role": "head", "position_weight": 0, "rotation_weight": 0}])")));
  ExpectFeetAsIn(Oracle(Figure()), puppet.Aim("head", {2, 1.5, 0}).pose());
}

TEST(WholeBodyTest, PinnedFeetStayWhereGroundingPutThem) {
  const std::string tread = R"({"ground": {"meshes": [)" + Slab(0.1, 0, 9, -9, 9, "high") + "," +
                            Slab(-0.1, -9, 0, -9, 9, "low") + "]}}";
  const Oracle stood = Puppet(GroundedFigure()).Tick(tread).pose();
  const v1::Rig after_a_grounder =
      With(Figure(), R"({"sets": [{"solvers": [{"grounder": {}}, {"whole_body": {}}]}]})");
  for (const v1::Rig& rig : {PulledFigure(R"("grounding": {})"), after_a_grounder}) {
    Puppet puppet(rig);
    const Oracle pose = puppet.Tick(tread).Aim("leftHand", {0.3, 1, 0.9}).pose();
    EXPECT_THAT(pose.Position("leftHand"), IsAt(0.3, 1, 0.9, kArrived));
    EXPECT_NEAR(pose.Position("leftFoot").y(), 0.18, kArrived);
    ExpectFeetAsIn(stood, pose);
    EXPECT_EQ(puppet.solver().feet_size(), 2);
  }
}

TEST(WholeBodyTest, TheGroundIsProbedWhereAHeadHasCarriedTheFeet) {
  Puppet puppet(PulledFigure(kAvatar + std::string(R"(, "grounding": {"half_life_seconds": 0})")));
  const Oracle pose = puppet.Tick(StepTick(0, 0.2)).Update(Player({0, 1.7, 2}, 0)).pose();
  EXPECT_NEAR(pose.Position("leftFoot").y(), 0.28, kArrived);
  EXPECT_THAT(pose.Position("leftFoot"), IsAt(0.1, 0.28, 2, 0.05));
}

TEST(WholeBodyTest, EachFaultIsReportedByPath) {
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {R"("effectors": [{}])", "missing", ".effectors[0].bone"},
      {R"("effectors": [{"bone": "tail"}])", "unknown-bone", ".effectors[0].bone"},
      {R"("effectors": [{"role": "neck"}])", "missing-role", ".effectors[0].role"},
      {R"("effectors": [{"role": "head", "bone": "head"}])", "conflict", ".effectors[0].role"},
      {R"("effectors": [{"role": "head", "position_weight": 2}])", "out-of-range",
       ".effectors[0].position_weight"},
      {R"("effectors": [{"role": "head", "rotation_weight": "NaN"}])", "not-finite",
       ".effectors[0].rotation_weight"},
      {R"("effectors": [{"role": "leftFoot"}], "pelvis": "spine")", "not-below", ".effectors[0]"},
      {R"("pelvis": "tail")", "unknown-bone", ".pelvis"},
      {R"("pelvis_stiffness": -1)", "out-of-range", ".pelvis_stiffness"},
      {R"("bones": [{"role": "head"}, {"bone": "head"}])", "duplicate", ".bones[1]"},
      {R"("bones": [{"role": "head", "stiffness": 1.1}])", "out-of-range", ".bones[0].stiffness"},
      {R"("bones": [{"role": "head", "bend_hint": {}}])", "zero-length", ".bones[0].bend_hint"},
      {R"("bones": [{"role": "leftToes", "stiffness": 1}])", "no-effect", ".bones[0]"},
      {R"("grounding": {"max_step": -1})", "out-of-range", ".grounding.max_step"},
      {R"("iterations": 0)", "out-of-range", ".iterations"},
      {R"("tolerance": -1)", "out-of-range", ".tolerance"},
      {R"("preset": 7)", "unknown-enum", ".preset"},
  };
  for (const auto& [settings, code, path] : cases) {
    EXPECT_THAT(Places(CheckRig(PulledFigure(settings)).problems()),
                testing::ElementsAre(code + " @ sets[0].solvers[0].whole_body" + path));
  }
}

TEST(WholeBodyTest, ItsEffectorsJointsAndSweepsHaveLimits) {
  const auto passes = [](const Limits& limits) {
    return CheckRig(PulledFigure(), BuiltInTypes(), limits).ok();
  };
  EXPECT_TRUE(passes({.chain_joints = 3, .effectors = 5, .joint_sweeps = 130}));
  EXPECT_FALSE(passes({.effectors = 4}));
  EXPECT_FALSE(passes({.chain_joints = 2}));
  EXPECT_FALSE(passes({.joint_sweeps = 80}));
}

TEST(WholeBodyTest, GivesTheSameBitsEverywhere) {
  for (const std::string settings : {"", R"("preset": "HEAD_AND_HANDS", "grounding": {})"}) {
    const v1::Rig rig = PulledFigure(settings);
    const Oracle rest(rig);
    const auto make = [&](std::mt19937& random, int) {
      v1::SessionUpdate update;
      *update.mutable_pose() = RandomPose(random, rig, Chance(random, 0.3) ? 0 : 40);
      update.set_global_weight(static_cast<float>(std::clamp(Uniform(random, -0.3, 2), 0.0, 1.0)));
      for (const char* slot : {"head", "leftHand", "rightHand", "leftFoot"}) {
        if (Chance(random, 0.5)) {
          update.add_clear_targets(slot);
          continue;
        }
        const double far = Uniform(random, 0, 1);
        const Vector3d position = rest.Position(slot) + far * RandomDirection(random);
        PutTarget(slot, position, update,
                  Chance(random, 0.5) ? std::optional(RandomRotation(random)) : std::nullopt);
      }
      return update;
    };
    ExpectSameBitsEverywhere(rig, make, {.sessions = 20, .ticks = 3});
  }
}

}  // namespace
}  // namespace sinew::test

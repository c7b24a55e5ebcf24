#include "tests/solvers/ik/humanoid/stance.h"
#include "tests/support/crowd.h"
#include "tests/support/figures.h"

namespace sinew::test {
namespace {

using testing::HasSubstr;

std::string Refusal(const v1::Rig& rig) {
  v1::Scene scene;
  (*scene.mutable_rigs())["r"] = rig;
  return std::string(Scene::Create(scene).status().message());
}

TEST(HumanoidTest, OneConfigurationSuitsAnyAxesScaleAndFacing) {
  ExpectToReachLookAndStand(Figure());
  ExpectToReachLookAndStand(Disguised(Figure(), Turn(180, {0, 1, 0}), 0.01, 0));
  ExpectToReachLookAndStand(Disguised(Figure(), Turn(90, {1, 0, 0}), 100, 0));
}

TEST(HumanoidTest, ItNeedsNoToesAndNoSpine) {
  v1::Rig rig = Figure();
  for (const char* role : {"leftToes", "rightToes", "spine"}) rig.mutable_roles()->erase(role);
  rig.mutable_bones()->DeleteSubrange(16, 1);
  rig.mutable_bones()->DeleteSubrange(9, 1);
  ExpectToReachLookAndStand(rig);
}

TEST(HumanoidTest, ARestPoseThatHangsFromItsHipsOrFloatsIsStoodUp) {
  for (const double lift : {-0.98, 2.0}) {
    // The toes are then the lowest sign of a floor.
    ExpectToReachLookAndStand(Disguised(Figure(), Turn(0, {0, 1, 0}), 1, lift), lift + 0.02);
  }
}

TEST(HumanoidTest, AKneeJustPastStraightStillBendsForward) {
  for (const Eigen::Vector3d& axis : {Eigen::Vector3d(-1, 0, 0), Eigen::Vector3d(-1, 0, 1)}) {
    Puppet puppet(GroundedFigure(R"({"half_life_seconds": 0})"));
    puppet.Tick(StepTick(0.2, 0.2));
    puppet.Update(R"({"pose": {"named": {"leftLowerLeg": {"rotation": )" + Json(Turn(2, axis)) +
                  "}}}}");
    EXPECT_LT(Degrees(Bend(puppet.pose(), "leftUpperLeg", "leftLowerLeg", "leftFoot"), {0, 0, 1}),
              10);
  }
}

TEST(HumanoidTest, EachPartHasItsOwnSlotAndWeight) {
  Puppet puppet(Figure(R"({"humanoid": {"left_hand": {"target": "cup"}, "right_hand": {"weight": 0},
                                        "look": {"clamp_degrees": 30, "body_weight": 0}}})"));
  puppet.Aim("cup", {0.4, 1.3, 0.3}).Aim("rightHand", {0, 1, 0}).Aim("look", {9, 1.58, 0});
  puppet.Aim("leftFoot", {0.1, 0.3, 0.2}, 1);  // The head needs time to turn.
  EXPECT_THAT(puppet.Position("leftHand"), IsAt(0.4, 1.3, 0.3));
  EXPECT_THAT(puppet.Position("leftFoot"), IsAt(0.1, 0.3, 0.2));
  EXPECT_THAT(puppet.Position("rightHand"), IsAt(-0.75, 1.43, 0));
  EXPECT_NEAR(Degrees(puppet.pose().Rotation("head")), 30, 1e-3);
  EXPECT_EQ(puppet.solver().parts_size(), 5);
  EXPECT_THAT(puppet.solver().status(), testing::StartsWith("look: Ends 60 degrees short"));
  EXPECT_TRUE(puppet.solver().clamped());
}

// One scenario for a caller whose space is `basis` times ours, and its result brought back.
std::vector<Eigen::Vector3d> PlayedIn(const Eigen::Matrix3d& basis) {
  const auto there = [&](const Eigen::Vector3d& v) {
    return ToMessage(Eigen::Vector3d(basis * v));
  };
  v1::Scene scene;
  v1::Rig& rig = (*scene.mutable_rigs())["rig"] = GroundedFigure();
  for (v1::Bone& bone : *rig.mutable_bones()) {
    *bone.mutable_rest()->mutable_translation() = there(ToEigen(bone.rest().translation()));
  }
  *rig.mutable_forward() = there({0, 0, 1});
  *rig.mutable_up() = *scene.mutable_up() = there({0, 1, 0});
  scene.set_metres_per_unit(1 / basis.col(0).norm());
  *scene.mutable_ground()->add_planes()->mutable_normal() = there({0.3, 1, -0.2});
  auto tick = FromJson<v1::Tick>(
      R"({"spawn": [{"id": 1, "rig": "rig"}], "updates": [{"id": 1, "stand_on_ground": true}]})");
  v1::SessionUpdate& update = *tick.mutable_updates(0);
  *update.mutable_root()->mutable_translation() = there({1, 0, 2});
  *(*update.mutable_targets())["leftHand"].mutable_position() = there({1.3, 1.2, 2.3});
  *(*update.mutable_targets())["look"].mutable_position() = there({3, 2, 5});

  const v1::SessionResult result = Step(*MakeScene(scene), tick).sessions(0);
  const Oracle pose = Oracle(rig).Place(result.root()).Lay(result.pose());
  std::vector<Eigen::Vector3d> places;
  for (const v1::Bone& bone : rig.bones())
    places.emplace_back(basis.inverse() * pose.Position(bone.name()));
  return places;
}

TEST(HumanoidTest, LeftHandedAndZUpCallersGetTheSamePose) {
  const std::vector<Eigen::Vector3d> expected = PlayedIn(Eigen::Matrix3d::Identity());
  const Eigen::Matrix3d unity{{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  const Eigen::Matrix3d unreal{{0, 0, 100}, {-100, 0, 0}, {0, 100, 0}};
  for (const Eigen::Matrix3d& basis : {unity, unreal}) {
    const std::vector<Eigen::Vector3d> places = PlayedIn(basis);
    for (size_t i = 0; i < places.size(); ++i)
      EXPECT_THAT(places[i], IsNear(expected[i], 1e-3)) << i;
  }
}

TEST(RoleFormsTest, ARoleStandsForItsBones) {
  const auto pose = [](const std::string& solver) {
    return Bits(Puppet(Figure(solver)).Aim("t", {0.4, 1.2, 0.3}).result().pose());
  };
  EXPECT_EQ(pose(R"({"limb": {"role": "leftArm", "target": "t"}})"),
            pose(R"({"limb": {"root": "leftUpperArm", "tip": "leftHand", "target": "t",
                              "bend_hint": {"z": -1}}})"));
  EXPECT_EQ(pose(R"({"look_at": {"target": "t"}})"),
            pose(R"({"look_at": {"root": "spine", "tip": "head", "target": "t"}})"));
  EXPECT_EQ(pose(R"({"aim": {"role": "leftArm", "target": "t"}})"),
            pose(R"({"aim": {"root": "leftUpperArm", "tip": "leftHand", "target": "t"}})"));
  EXPECT_EQ(pose(R"({"aim": {"role": "head", "target": "t"}})"),
            pose(R"({"aim": {"tip": "head", "target": "t"}})"));
}

TEST(RoleFormsTest, AMissingOrWrongRoleIsRefusedByName) {
  v1::Rig rig = GroundedFigure();
  rig.mutable_roles()->erase("leftLowerLeg");
  EXPECT_THAT(Refusal(rig), HasSubstr(R"(no bone has the role "leftLowerLeg"; add it to)"));
  const auto with_role = [](const std::string& entry) {
    return Refusal(With(Figure(), R"({"roles": {)" + entry + "}}"));
  };
  EXPECT_THAT(with_role(R"("lefFoot": "hips")"), HasSubstr(R"(did you mean "leftFoot"?)"));
  EXPECT_THAT(with_role(R"("neck": "nek")"), HasSubstr(R"(no bone "nek")"));
  EXPECT_THAT(with_role(R"("neck": "head")"), HasSubstr("is the head already"));
  EXPECT_THAT(with_role(R"("leftFoot": "rightFoot", "rightFoot": "leftFoot")"),
              HasSubstr("is not below the leftLowerLeg"));
  EXPECT_THAT(Refusal(Figure(R"({"limb": {"role": "tail", "target": "t"}})")),
              HasSubstr(R"(limb.role: no limb "tail")"));
  EXPECT_THAT(Refusal(Figure(R"({"limb": {"role": "leftArm", "tip": "head", "target": "t"}})")),
              HasSubstr("both a role and bones"));
  EXPECT_THAT(Refusal(GroundedFigure(R"({"foot_lock": {"contacts": {"leftFoot": "p"}}})")),
              HasSubstr(R"(foot_lock.contacts["leftFoot"]: no parameter "p")"));
}

}  // namespace
}  // namespace sinew::test

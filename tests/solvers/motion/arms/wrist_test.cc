// How an arm shares out its hand's rotation.
#include "sinew/engine/check.h"
#include "sinew/importers.h"
#include "tests/solvers/motion/arms/arm_cases.h"
#include "tests/support/crowd.h"
#include "tests/support/figures.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

// How far `bone` has turned about the forearm from where the forearm would carry it, in degrees.
double TwistFromForearm(const JudgedArm& arm, const WorldPose& pose, const std::string& bone) {
  const auto turn = [&](const std::string& name) {
    return pose.Rotation(name) * arm.rest.Rotation(name).inverse();
  };
  const Eigen::Quaterniond between = turn(arm.elbow).inverse() * turn(bone);
  const Vector3d along = (arm.rest.At(arm.hand) - arm.rest.At(arm.elbow)).normalized();
  return Degrees(Eigen::Quaterniond(between.w(), between.vec().dot(along), 0, 0).normalized());
}

// The hand rolls by 3 degrees in a tick.
Motion RollHand(const ArmCase& each, double from, double to) {
  return Play(each.rig, {.seconds = (to - from) / 180, .state = each.idle},
              [&](double t, size_t, v1::SessionUpdate& update) {
                each.Aim(update, each.arm.Place({0.07, -0.43, 0.7}),
                         each.arm.Pointing(from + 180 * t));
              });
}

TEST(WristTest, TheForearmAndTheElbowHelpAThumbToTurnDown) {
  ForEachArm([](const ArmCase& each) {
    const JudgedArm& arm = each.arm;
    const Motion motion = RollHand(each, 0, 180);
    for (const WorldPose& pose : motion.poses) EXPECT_LT(TwistFromForearm(arm, pose, arm.hand), 70);
    EXPECT_LT(Degrees(motion.poses.back().Rotation(arm.hand), arm.Pointing(180)), 0.01);
    EXPECT_GT(motion.poses.back().At(arm.elbow).y(),
              motion.poses.front().At(arm.elbow).y() + 0.08 * arm.length);
  });
}

TEST(WristTest, APalmTurnedUpTucksTheElbowIn) {
  ForEachArm([](const ArmCase& each) {
    const auto elbow = [&](double roll) {
      return each.Reach(each.arm.Place({0.07, -0.43, 0.7}), each.arm.Pointing(roll))
          .At(each.arm.elbow);
    };
    EXPECT_LT(std::abs(elbow(-80).x()), std::abs(elbow(45).x()) - 0.08 * each.arm.length);
  });
}

TEST(WristTest, NothingSnapsEvenIfTheHandRollsAllTheWayRound) {
  ForEachArm([](const ArmCase& each) {
    const std::vector bones = {each.arm.shoulder, each.arm.elbow};
    EXPECT_LT(LargestTurn(RollHand(each, -75, 165), bones), 5);
    // Beyond what a person can do, the arm must unwind by over half a turn within a third of one.
    EXPECT_LT(LargestTurn(RollHand(each, 165, 300), bones), 15);
  });
}

// The figure with a twist bone that carries its left hand, and one beside its right forearm.
v1::Rig WithTwistBones() {
  return With(Disguised(Figure(), Turn(0, {0, 1, 0}), 1, 0), R"({
      "bones": [{"name": "sleeve", "parent": "rightLowerArm"}],
      "twist_bones": [{"bone": "leftLowerArm twist"}, {"bone": "sleeve", "share": 0.8}]})");
}

TEST(WristTest, TwistBonesTakeTheirSharesAndTheHandStaysOnItsTarget) {
  for (const char* solver : {"humanoid", "whole_body"}) {
    const v1::Rig rig = WithSolver(WithTwistBones(), solver);
    for (const auto& [side, bone, share] :
         {std::tuple(Side::kLeft, "leftLowerArm twist", 0.5), {Side::kRight, "sleeve", 0.8}}) {
      const ArmCase each = {.rig = rig, .arm = {rig, side}};
      const Vector3d place = each.arm.Place({0.07, -0.43, 0.7});
      const WorldPose pose = each.Reach(place, each.arm.Pointing(160));
      EXPECT_THAT(pose.At(each.arm.hand), IsNear(place, 1e-5));
      EXPECT_LT(Degrees(pose.Rotation(each.arm.hand), each.arm.Pointing(160)), 0.01);
      const double wrist = TwistFromForearm(each.arm, pose, each.arm.hand);
      EXPECT_GT(wrist, 20);
      EXPECT_NEAR(TwistFromForearm(each.arm, pose, bone), share * wrist, 0.1) << solver << bone;
    }
  }
}

TEST(WristTest, EachFaultOfARigsTwistBonesIsReportedByPath) {
  const std::pair<std::string, std::string> cases[] = {
      {R"({"bone": "cuff"})", "unknown-bone @ twist_bones[2].bone"},
      {R"({"bone": "sleeve"})", "duplicate @ twist_bones[2].bone"},
      {R"({"bone": "spine"})", "not-below @ twist_bones[2].bone"},
      {R"({"bone": "leftHand"})", "conflict @ twist_bones[2].bone"},
      {R"({"bone": "rightLowerArm twist", "share": 2})", "out-of-range @ twist_bones[2].share"},
  };
  for (const auto& [entry, place] : cases) {
    const v1::Rig rig = With(WithTwistBones(), R"({"twist_bones": [)" + entry + "]}");
    EXPECT_THAT(Places(CheckRig(rig).problems()), testing::Contains(place));
  }
  const v1::Rig hinged =
      With(WithTwistBones(), R"({"joints": [{"bone": "sleeve", "hinge": "X"}]})");
  EXPECT_THAT(Places(CheckRig(hinged).problems()), testing::Contains("no-effect @ twist_bones[1]"));
  EXPECT_TRUE(CheckRig(WithTwistBones(), BuiltInTypes(), {.twist_bones = 1}).ok());
  EXPECT_FALSE(CheckRig(WithTwistBones(), BuiltInTypes(), {.twist_bones = 0}).ok());
}

TEST(ArmPropertyTest, AMirroredBodyTakesTheMirroredArm) {
  const Vector3d mirror(-1, 1, 1);
  const v1::Rig plain = WithSolver(WithClips(Mannequin(), {}), "humanoid");
  const auto solve = [](const v1::Rig& rig, const Vector3d& place, const Eigen::Quaterniond& turn) {
    return Puppet(rig)
        .Update(R"({"targets": {"leftHand": {"position": )" + Json(place) + R"(, "rotation": )" +
                Json(turn) + "}}}")
        .pose();
  };
  const Vector3d place(0.1, 1.5, 0.35);
  const Eigen::Quaterniond turn = JudgedArm(plain, Side::kLeft).Pointing(170);
  const Oracle expected = solve(plain, place, turn);

  // By a scale above the arm, and by its bones' places, as in a left-handed engine.
  v1::Rig scaled = plain;
  *scaled.mutable_bones(0)->mutable_rest()->mutable_scale() = ToMessage(mirror);
  v1::Rig placed = plain;
  for (v1::Bone& bone : *placed.mutable_bones()) {
    bone.mutable_rest()->mutable_translation()->set_x(-bone.rest().translation().x());
  }
  for (const v1::Rig& rig : {scaled, placed}) {
    const Oracle pose =
        solve(rig, place.cwiseProduct(mirror), {turn.w(), turn.x(), -turn.y(), -turn.z()});
    for (const char* bone : {"leftUpperArm", "leftLowerArm", "leftHand"}) {
      EXPECT_THAT(pose.Position(bone),
                  IsNear(Vector3d(expected.Position(bone).cwiseProduct(mirror)), 1e-4));
      EXPECT_NEAR(Degrees(pose.LocalRotation(bone)), Degrees(expected.LocalRotation(bone)), 0.05)
          << bone;
    }
  }
}

TEST(ArmPropertyTest, GivesTheSameBitsEverywhere) {
  const v1::Rig jointed =
      With(WithClips(Mannequin(), {}), R"({"joints": [{"bone": "rightLowerArm", "hinge": "Y"}]})");
  for (const v1::Rig& body : {jointed, WithTwistBones()}) {
    const v1::Rig rig =
        WithSolver(body, "humanoid", R"("left_hand": {"pole": "elbow", "softness": 0.05})");
    const auto make = [&](std::mt19937& random, int) {
      v1::SessionUpdate update;
      *update.mutable_pose() = RandomPose(random, rig, Chance(random, 0.3) ? 0 : 70);
      update.set_global_weight(static_cast<float>(std::clamp(Uniform(random, -0.3, 2), 0.0, 1.0)));
      for (const char* slot : {"leftHand", "rightHand", "elbow"}) {
        if (Chance(random, 0.3)) {
          update.add_clear_targets(slot);
          continue;
        }
        v1::Target& target = (*update.mutable_targets())[slot];
        *target.mutable_position() = ToMessage(
            Vector3d(Vector3d(0, 1.3, 0) + RandomDirection(random) * Uniform(random, 0, 0.9)));
        if (Chance(random, 0.5)) *target.mutable_rotation() = ToMessage(RandomRotation(random));
      }
      return update;
    };
    ExpectSameBitsEverywhere(rig, make, {.sessions = 20, .ticks = 3});
  }
}

}  // namespace
}  // namespace sinew::test

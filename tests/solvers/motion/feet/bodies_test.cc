// Rest poses, blends and legs that are out of the ordinary.
#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "sinew/importers/imports.h"
#include "sinew/importers/mannequin.h"
#include "tests/support/figures.h"
#include "tests/support/motion/gaits.h"
#include "tests/support/paths.h"

namespace sinew::test {
namespace {

constexpr char kGroundedHumanoid[] =
    R"({"sets": [{"solvers": [{"humanoid": {"grounding": {}}}]}]})";

TEST(BodiesTest, ARestPoseWithAFootInTheAirStandsOnBoth) {
  for (const char* bone : {"leftLowerLeg", "rightLowerLeg", "rightUpperLeg"}) {
    for (const bool has_toes : {true, false}) {
      v1::Rig rig = GroundedFigure();
      for (v1::Bone& each : *rig.mutable_bones()) {
        if (each.name() == bone)
          *each.mutable_rest()->mutable_rotation() = ToMessage(Turn(55, {1, 0, 0}));
        if (!has_toes && each.name().ends_with("Toes")) each.mutable_rest()->clear_translation();
      }
      if (!has_toes) {
        rig.mutable_roles()->erase("leftToes");
        rig.mutable_roles()->erase("rightToes");
      }
      Puppet puppet(rig);
      puppet.Tick(absl::StrCat(R"({"ground": {"planes": [{"point": {"y": -0.05}}]}, "updates": [
          {"id": 1, "pose": {"named": {")",
                               bone, R"(": {"rotation": {"w": 1}}}}}]})"));
      EXPECT_THAT(puppet.Position("leftFoot"), IsAt(0.1, 0.03, 0, 1e-4)) << bone << has_toes;
      EXPECT_THAT(puppet.Position("rightFoot"), IsAt(-0.1, 0.03, 0, 1e-4)) << bone << has_toes;
    }
  }
}

TEST(BodiesTest, ToesStayOutOfTheFloorInABlend) {
  const v1::Rig blend = With(WithClips(Mannequin(), {"walk", "run"}), R"({
      "parameters": [{"name": "mix", "initial": 0.5}],
      "animator": {"states": [{"name": "move", "blend": {"parameter": "mix",
          "points": [{"clip": "walk"}, {"clip": "run", "x": 1}]}}]}})");
  const PlayOptions options = {.seconds = 2, .terrain = Flat()};
  EXPECT_GT(Measure(Play(blend, options)).depth, 0.5);
  EXPECT_LT(Measure(Play(With(blend, kGroundedHumanoid), options)).depth, 0.05);
}

TEST(BodiesTest, AKneeThatIsAnimatedThroughStraightDoesNotFlip) {
  for (const double forward : {0.02, -0.02}) {
    v1::Rig rig =
        With(LineOfBones({{0, 0.8, 0}, {0.2, 0, 0}, {0, -0.4, forward}, {0, -0.4, -forward}}),
             R"({"sets": [{"solvers": [{"grounder": {"legs": [{"root": "j2", "tip": "j4"}]}}]}]})");
    const Motion motion =
        Play(rig, {.terrain = Flat()}, [](double seconds, size_t, v1::SessionUpdate& update) {
          (*update.mutable_ground_hits())["j4"].mutable_point()->set_y(0.04);
          *(*update.mutable_pose()->mutable_named())["j3"].mutable_rotation() =
              ToMessage(Turn(26 * seconds - 13, {1, 0, 0}));
        });
    EXPECT_LT(LongestMove(motion, {"j3"}), 1);
    EXPECT_GT(motion.poses.back().At("j4").y(), 0.039);
  }
}

TEST(BodiesTest, ALegOfUnequalBonesIsNeverFoldedFlat) {
  const v1::Rig rig =
      With(LineOfBones({{0, 0.8, 0}, {0.2, 0, 0}, {0, -0.55, 0.02}, {0, -0.25, -0.02}}),
           R"({"sets": [{"solvers": [{"grounder": {"legs": [{"root": "j2", "tip": "j4"}],
               "grounding": {"halfLifeSeconds": 0, "rayUp": 1, "maxStep": 1}}}]}]})");
  const Motion motion = Play(rig, {}, [](double seconds, size_t, v1::SessionUpdate& update) {
    (*update.mutable_ground_hits())["j4"].mutable_point()->set_y(0.7 * seconds);
  });
  const WorldPose& last = motion.poses.back();
  EXPECT_GT(last.At("j4").y(), 0.4);
  EXPECT_GT((last.At("j4") - last.At("j2")).norm(), 0.32);
}

TEST(BodiesTest, AClientsHitsTakeAFootUpAStepWithoutAPop) {
  const Motion motion =
      Play(GroundedFigure(), {}, [](double seconds, size_t, v1::SessionUpdate& update) {
        (*update.mutable_ground_hits())["leftFoot"].mutable_point()->set_y(seconds < 0.3 ? 0 : 0.2);
        (*update.mutable_ground_hits())["rightFoot"].mutable_point()->set_y(seconds < 0.5 ? 0
                                                                                          : -0.2);
      });
  EXPECT_LT(Leap(motion, {"leftFoot", "rightFoot"}), 5);
  EXPECT_LT(Leap(motion, {"hips"}), 3);
  EXPECT_NEAR(motion.poses[30].Sole(Side::kLeft).heel.y(), 0.2, 1e-4);
  EXPECT_NEAR(motion.poses.back().Sole(Side::kRight).heel.y(), -0.2, 1e-4);
}

TEST(BodiesTest, AFoxInCentimetresWalksOverStairsSmoothly) {
  if (!HasPublicBodies()) GTEST_SKIP() << "no public models";
  const v1::Rig fox = WithClips(ReadRig(AssetPath("Fox.glb")).value().rig, {"Walk"});
  const v1::Rig grounded = With(fox, R"({"sets": [{"solvers": [{"grounder": {"legs": [
      {"root": "b_LeftUpperArm_09", "tip": "b_LeftHand_011"},
      {"root": "b_RightUpperArm_06", "tip": "b_RightHand_08"},
      {"root": "b_LeftLeg01_015", "tip": "b_LeftFoot01_017"},
      {"root": "b_RightLeg01_019", "tip": "b_RightFoot01_021"}]}}]}]})");
  for (const double way : {1, -1}) {
    const PlayOptions options = {
        .seconds = 4, .state = "Walk", .terrain = Stairs(7, 22, 8), .metres_per_unit = 0.01};
    const Director walk = [&](double seconds, size_t, v1::SessionUpdate& update) {
      *update.mutable_root()->mutable_translation() =
          ToMessage(Eigen::Vector3d(0, 0, 80 + way * (80 * seconds - 160)));
      *update.mutable_root()->mutable_rotation() = ToMessage(Turn(90 - 90 * way, {0, 1, 0}));
      update.set_stand_on_ground(true);
    };
    const Motion free = Play(fox, options, walk);
    const Motion motion = Play(grounded, options, walk);
    // The judge takes a unit for a metre, so a Leap is 100 times the fox's centimetres.
    EXPECT_LT(Leap(motion, {"b_Hip_01", "b_Neck_04"}), Leap(free, {"b_Hip_01", "b_Neck_04"}) + 150);
    const auto deepest_paw = [](const Motion& of) {
      double deepest = 0;
      for (const WorldPose& pose : of.poses) {
        for (const char* paw : {"b_LeftHand_011", "b_RightHand_08", "b_LeftFoot02_018"}) {
          deepest = std::max(deepest, Depth(of, pose.At(paw)) / 100);
        }
      }
      return deepest;
    };
    EXPECT_GT(deepest_paw(free), 3);
    EXPECT_LT(deepest_paw(motion), 0.5);
  }
}

}  // namespace
}  // namespace sinew::test

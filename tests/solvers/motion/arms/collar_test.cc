// How an arm moves its collar bone.
#include "sinew/importers.h"
#include "tests/solvers/motion/arms/arm_cases.h"
#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

TEST(CollarTest, LiftsUnderAHandOverhead) {
  ForEachArm([](const ArmCase& each) {
    const std::string collar = RoleOf(each.arm.side, "Shoulder");
    const WorldPose own = Play(each.plain, {.seconds = 1.0 / 60, .state = each.idle}).poses.back();
    const Vector3d place = each.arm.Place({0.05, 0.85, 0.1});
    const WorldPose pose = each.Reach(place);
    EXPECT_LT(each.Cm(pose.At(each.arm.hand), place), 0.01);
    if (!own.body().Has(collar)) return;
    EXPECT_THAT(Degrees(pose.Local(collar).rotation, own.Local(collar).rotation),
                testing::AllOf(testing::Gt(12), testing::Lt(40)));
    EXPECT_GT(pose.At(each.arm.shoulder).y(),
              own.At(each.arm.shoulder).y() + 0.03 * each.arm.length);
  });
}

TEST(CollarTest, TakesAHandALittleFartherAndDiagnosticsMeasureFromTheMovedShoulder) {
  const JudgedArm arm(Mannequin(), Side::kLeft);
  Puppet puppet(WithSolver(Mannequin(), "humanoid"));
  const auto part = [&] { return puppet.solver().parts(3); };
  for (const Vector3d& way : {Vector3d(0, 0, 1), Vector3d(0, 1, 0)}) {
    EXPECT_THAT(puppet.Aim(arm.hand, arm.Place(way * 1.05)).Position(arm.hand),
                IsNear(arm.Place(way * 1.05), 1e-5));
    EXPECT_EQ(part().outcome(), v1::SolverDiagnostics::ARRIVED);

    const Vector3d far = arm.Place(way * 1.5);
    const Oracle pose = puppet.Aim(arm.hand, far).pose();
    EXPECT_EQ(part().outcome(), v1::SolverDiagnostics::OUT_OF_REACH);
    EXPECT_NEAR(part().reach(), arm.length, 1e-5);
    EXPECT_NEAR(part().target_distance(), (far - pose.Position(arm.shoulder)).norm(), 1e-5);
    EXPECT_NEAR(part().distance_left(), part().target_distance() - part().reach(), 1e-5);
  }
}

TEST(CollarTest, NeverTakesATargetOutOfReach) {
  const v1::Rig rig = WithSolver(WithClips(Mannequin(), {}), "humanoid");
  const JudgedArm arm(rig, Side::kRight);
  Puppet puppet(rig);
  ForSeeds(300, [&](std::mt19937& random) {
    v1::SessionUpdate update;
    *update.mutable_pose() = RandomPose(random, rig, 60);
    const Vector3d place = Oracle(rig).Lay(update.pose()).Position(arm.shoulder) +
                           RandomDirection(random) * arm.length * Uniform(random, 0.9, 1);
    *(*update.mutable_targets())[arm.hand].mutable_position() = ToMessage(place);
    EXPECT_THAT(puppet.Update(update).Position(arm.hand), IsNear(place, 1e-5));
  });
}

TEST(CollarTest, MovesSmoothlyAsAHandGoesOutOfReach) {
  ForEachArm([](const ArmCase& each) {
    if (each.solver != "humanoid") return;  // A whole body goes after the hand.
    for (const Vector3d& way : {Vector3d(1, 0, 0), Vector3d(0, 0, 1), Vector3d(0.6, 0.8, 0)}) {
      // The hand goes 0.25 cm in a tick.
      const Motion motion =
          Play(each.rig, {.state = each.idle}, [&](double t, size_t, v1::SessionUpdate& update) {
            each.Aim(update, each.arm.Place(way * (0.88 + 0.27 * t)));
          });
      EXPECT_LT(LongestMove(motion, {each.arm.shoulder}), 0.5) << way.transpose();
    }
  });
}

TEST(CollarTest, KeepsToItsJointAndToAStiffnessOfOne) {
  const Vector3d overhead(0.2, 1.9, 0.05);
  const v1::Rig coned =
      With(Mannequin(), R"({"joints": [{"bone": "leftShoulder", "cone_degrees": 5}]})");
  const Oracle held = Puppet(WithSolver(coned, "humanoid")).Aim("leftHand", overhead).pose();
  EXPECT_NEAR(Degrees(held.LocalRotation("leftShoulder")), 5, 0.1);
  EXPECT_THAT(held.Position("leftHand"), IsNear(overhead, 1e-5));

  Puppet stiff(WithSolver(Mannequin(), "whole_body",
                          R"("bones": [{"role": "leftShoulder", "stiffness": 1}])"));
  EXPECT_EQ(Degrees(stiff.Aim("leftHand", overhead).pose().LocalRotation("leftShoulder")), 0);
}

}  // namespace
}  // namespace sinew::test

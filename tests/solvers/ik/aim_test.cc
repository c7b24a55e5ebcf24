#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

// A yaw hinge and a pitch hinge, with the muzzle mounted off to one side.
v1::Rig TurretRig() {
  return With(LineOfBones({{0, 0.5, 0.1}}), R"({
      "sockets": [{"name": "muzzle", "bone": "j1", "offset": {"translation": {"x": 0.2, "y": 0.1, "z": 0.6}}}],
      "joints": [{"bone": "j0", "hinge": "Y"},
                 {"bone": "j1", "hinge": "X", "limit": {"minDegrees": -60, "maxDegrees": 10}}],
      "sets": [{"solvers": [{"aim": {"root": "j0", "tip": "j1", "socket": "muzzle", "target": "t"}}]}]})");
}

double AimError(const Puppet& puppet, const std::string& name, const Vector3d& target,
                const Vector3d& axis = Vector3d::UnitZ()) {
  const Eigen::Affine3d frame = puppet.pose().World(name);
  return Degrees(frame.linear() * axis, target - frame.translation());
}

TEST(AimTest, ATurretPutsAnOffCentreMuzzleOnTheTargetHoweverFarOff) {
  Puppet turret(TurretRig());
  for (const double distance : {2.0, 50.0, 1e9}) {
    for (int yaw = -180; yaw < 180; yaw += 45) {
      const Vector3d target = Turn(yaw, {0, 1, 0}) * Vector3d(0, 0.6, 0.8) * distance;
      EXPECT_LT(AimError(turret.Aim("t", target), "muzzle", target), 0.01)
          << yaw << " at " << distance;
      EXPECT_TRUE(turret.solver().arrived());
    }
  }
  EXPECT_EQ(turret.solver().joint_angles(1).bone(), "j1");
  EXPECT_NEAR(turret.solver().joint_angles(0).degrees(), 135, 0.01);
  EXPECT_NEAR(turret.solver().joint_angles(1).degrees(), -36.87, 0.01);
}

TEST(AimTest, ATurretAtItsPitchLimitStillYawsToTheTarget) {
  Puppet turret(TurretRig());
  turret.Aim("t", {-1e4, -1e4, 0});
  EXPECT_NEAR(turret.solver().joint_angles(0).degrees(), -90, 0.01);
  EXPECT_NEAR(turret.solver().joint_angles(1).degrees(), 10, 0.01);
  EXPECT_NEAR(turret.solver().degrees_left(), 35, 0.01);
  EXPECT_TRUE(turret.solver().clamped());
}

TEST(AimTest, BallJointsShareTheTurnEvenly) {
  Puppet spine(
      With(LineOfBones({{0, 0.2, 0}, {0, 0.2, 0}}),
           R"({"sets": [{"solvers": [{"aim": {"root": "j0", "tip": "j2", "target": "t"}}]}]})"));
  spine.Aim("t", {1e6, 0, 0});
  for (const char* bone : {"j0", "j1", "j2"}) {
    EXPECT_LT(Degrees(spine.pose().LocalRotation(bone), Turn(30, {0, 1, 0})), 0.01);
  }
  EXPECT_EQ(spine.solver().iterations(), 1);
}

TEST(AimTest, AnyAxisMeetsTheTargetOnAnySkeletonAndStandsUpright) {
  ForSeeds(60, [](std::mt19937& random) {
    const Vector3d axis = RandomDirection(random);
    const Vector3d up_axis = axis.unitOrthogonal();
    Puppet arm(With(
        RandomSkeleton(random, 3, false),
        R"({"sets": [{"solvers": [{"aim": {"root": "j0", "tip": "j2", "socket": "j3", "target": "t",
                        "axis": )" +
            Json(axis) + R"(, "upAxis": )" + Json(up_axis) + "}}]}]}"));
    const Vector3d target = 6 * RandomDirection(random);
    EXPECT_LT(AimError(arm.Aim("t", target), "j3", target, axis), 0.01);
    const Eigen::Matrix3d axes = arm.pose().World("j3").linear();
    const Vector3d ray = (axes * axis).normalized();
    if (std::abs(ray.y()) > 0.8) return;
    EXPECT_LT(Degrees(axes * up_axis, Vector3d::UnitY() - ray * ray.y()), 0.1);
  });
}

}  // namespace
}  // namespace sinew::test

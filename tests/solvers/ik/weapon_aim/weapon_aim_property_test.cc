#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"
#include "tests/support/side_view.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

// A RandomSkeleton that holds a weapon in j3, with a helper bone in its forearm. A second arm,
// "other j0" to "other j2", hangs beside it.
v1::Rig RandomGunner(std::mt19937& random, bool shear, const std::string& settings) {
  v1::Rig rig = RandomSkeleton(random, 4, shear);
  const v1::Rig one_arm = rig;
  for (const v1::Bone& bone : one_arm.bones()) {
    if (bone.name() == "j4") {
      v1::Socket& muzzle = *rig.add_sockets();
      muzzle.set_name("muzzle");
      muzzle.set_bone("j3");
      *muzzle.mutable_offset() = bone.rest();
    } else if (bone.name() >= "j0" && bone.name() <= "j2") {
      v1::Bone& other = *rig.add_bones() = bone;
      other.set_name("other " + bone.name());
      if (bone.name() != "j0") other.set_parent("other " + bone.parent());
      const Vector3d offset = ToEigen(bone.rest().translation());
      *other.mutable_rest()->mutable_translation() =
          ToMessage(Vector3d(2 * offset.norm() * RandomDirection(random)));
    }
  }
  return With(rig, R"({"sets": [{"solvers": [{"weaponAim": {)" + settings + R"(
      "target": "t", "muzzle": "muzzle", "foregrip": "j4",
      "holdingArm": {"root": "j0", "mid": "j1", "tip": "j3", "twistBones": [{"bone": "j2"}]},
      "otherArm": {"root": "other j0", "tip": "other j2"}}}]}]})");
}

// Poses a gunner at random, and hands `check` its incoming pose. Returns how many.
template <typename Check>
int ForGunners(const std::string& settings, Check check) {
  return ForSeeds(40, [&](std::mt19937& random) {
    const bool shear = Chance(random, 0.3);
    const v1::Rig rig = RandomGunner(random, shear, settings);
    Puppet gunner(rig);
    v1::SessionUpdate update;
    *update.mutable_pose() = RandomPose(random, rig, 90);
    const Oracle incoming = gunner.Update(update).pose();
    check(gunner, incoming, random);
  });
}

TEST(WeaponAimPropertyTest, OnAnySkeletonTheRayMeetsTheTargetFromTheSideOrHoldsItsLimit) {
  int gripped = 0;
  const int gunners =
      ForGunners("", [&](Puppet& gunner, const Oracle& incoming, std::mt19937& random) {
        for (int i = 0; i < 4; ++i) {
          const Vector3d target = AtPitch({Uniform(random, -9, 9), 0, 0}, Uniform(random, -80, 80),
                                          Uniform(random, 8, 30));
          const Oracle pose = gunner.Aim("t", target).pose();
          const double pitch = Pitch(Barrel(pose));
          if (MissFromSide(pose, target) > 0.01) {
            EXPECT_NEAR(std::abs(pitch), 45, 0.01);
            EXPECT_GT(Pitch(target - pose.Position("muzzle")) / pitch, 1);
            EXPECT_TRUE(gunner.solver().clamped());
          }
          EXPECT_LT(std::abs(pitch), 45.01);
          EXPECT_NEAR(Heading(Barrel(pose)), Heading(Barrel(incoming)), 0.01);
          EXPECT_NEAR(gunner.solver().degrees_left(), MissFromSide(pose, target), 0.01);
          EXPECT_NEAR(gunner.solver().distance_left(), pose.Distance("other j2", "j4"), 2e-5);
          gripped += pose.Distance("other j2", "j4") < 1e-4 ? 1 : 0;
          for (const char* bone : {"top", "hook", "aside", "j4"}) {
            EXPECT_EQ(pose.LocalRotation(bone).coeffs(), incoming.LocalRotation(bone).coeffs());
          }
        }
      });
  EXPECT_GT(gripped, 1.25 * gunners);
}

TEST(WeaponAimPropertyTest, WithYawTheRayMeetsTheTargetItself) {
  ForGunners(R"("maxYawDegrees": 90, "maxPitchDegrees": 90,)",
             [](Puppet& gunner, const Oracle& incoming, std::mt19937& random) {
               const double aside = std::copysign(Uniform(random, 3, 9), Barrel(incoming).x());
               const Vector3d target = AtPitch({aside, 0, 0}, Uniform(random, -60, 60), 10);
               EXPECT_LT(Miss(gunner.Aim("t", target).pose(), target), 0.01);
             });
}

TEST(WeaponAimPropertyTest, ItGivesTheSameBitsEverywhere) {
  std::mt19937 random(3);
  for (const bool plain : {true, false}) {
    v1::Rig rig = RandomGunner(random, !plain, plain ? "" : R"("maxYawDegrees": 30,)");
    if (!plain) {
      rig = With(rig, R"({"joints": [{"bone": "j3", "coneDegrees": 120}, {"bone": "other j1",
          "hinge": "X", "limit": {"minDegrees": -90, "maxDegrees": 90}}]})");
    }
    ExpectSameBitsEverywhere(rig,
                             [&](std::mt19937& own, int) { return RandomSolverUpdate(rig, own); },
                             {.sessions = 20, .ticks = 3});
  }
}

}  // namespace
}  // namespace sinew::test

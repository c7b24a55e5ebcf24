// The solvers that point, and the slots' modifiers: smooth in, smooth out, at any tick rate.
#include "sinew/importers.h"
#include "tests/support/crowd.h"
#include "tests/support/motion/smooth_paths.h"
#include "tests/support/random_geometry.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

constexpr const char* kWeaponAim = R"({"weaponAim": {"target": "t", "muzzle": "muzzle",
    "foregrip": "foregrip", "maxYawDegrees": 30, "headWeight": 0.8}})";

v1::Rig Walker(const std::string& solver, const std::string& more = "") {
  static const v1::Rig kBody = WithClips(Mannequin(), {"walk"});
  return With(kBody, "{" + more + R"("sets": [{"solvers": [)" + solver + "]}]}");
}

// The mannequin stands still with its crossbow raised, as its clip "attack" has it.
v1::Rig StillGunner(const std::string& solver) {
  static const v1::Rig kBody = [] {
    const WorldPose aiming = Play(Mannequin(), {.seconds = 0.3, .state = "attack"}).poses.back();
    v1::Rig rig = WithClips(Mannequin(), {});
    for (v1::Bone& bone : *rig.mutable_bones()) {
      *bone.mutable_rest()->mutable_rotation() = ToMessage(aiming.Local(bone.name()).rotation);
    }
    return rig;
  }();
  return With(kBody, R"({"sets": [{"solvers": [)" + solver + "]}]}");
}

void ExpectToFollowSmoothly(const v1::Rig& rig, const std::string& clip, const Vector3d& centre,
                            double radius, const std::vector<std::string>& bones,
                            const SmoothLimits& limits) {
  ForSeeds(3, [&](std::mt19937& random) {
    const Wander wander(random, radius);
    ExpectSmoothAtAnyRate(
        rig, {.seconds = 2, .state = clip},
        [&](double t, size_t, v1::SessionUpdate& update) {
          SetTarget("t", centre + wander.At(t), update);
        },
        bones, limits);
  });
}

TEST(PointingTest, ALookAtIsSmoothAtAnyRate) {
  for (const std::string settings : {"", R"("clampDegrees": 20, "clampPitchDegrees": 10,)",
                                     R"("halfLifeSeconds": 0.1,)", R"("maxSpeedDegrees": 200,)"}) {
    SCOPED_TRACE(settings);
    ExpectToFollowSmoothly(Walker(R"({"lookAt": {)" + settings + R"("target": "t"}})"), "walk",
                           {0, 1.5, 3}, 1, {"chest", "head"}, {60, 150, 0.2});
  }
}

TEST(PointingTest, AnAimIsSmoothAtAnyRate) {
  for (const std::string settings : {"", R"("upAxis": {"y": 1},)"}) {
    SCOPED_TRACE(settings);
    ExpectToFollowSmoothly(
        StillGunner(R"({"aim": {)" + settings +
                    R"("role": "rightArm", "socket": "muzzle", "target": "t"}})"),
        "", {0, 1.5, 3}, 1, {"rightLowerArm", "rightHand"}, {100, 200, 0.01});
  }
}

TEST(PointingTest, AWeaponAimIsSmoothAtAnyRate) {
  ExpectToFollowSmoothly(StillGunner(kWeaponAim), "", {0, 1.5, 3}, 1,
                         {"head", "rightLowerArm", "rightHand", "leftLowerArm", "leftHand"},
                         {150, 400, 0.01});
}

TEST(PointingTest, AnAimFollowsATargetThatPassesBehindWithoutALeap) {
  const v1::Rig rig = With(LineOfBones({{0, 0, 0.3}, {0, 0, 0.3}}), R"({"sets": [{"solvers": [
      {"aim": {"root": "j0", "tip": "j2", "target": "t"}}]}]})");
  ForSeeds(6, [&](std::mt19937& random) {
    const Eigen::Quaterniond plane = Turn(Uniform(random, 0, 360), Vector3d::UnitZ());
    const double aside = Chance(random, 0.5) ? 0 : Uniform(random, -0.3, 0.3);
    // From 30 degrees off the ray, round the back, to as far off on the other side.
    const auto target = [&](double t) -> Vector3d {
      return plane * Turn(30 + 100 * t, Vector3d::UnitY()) * Vector3d(0, aside, 3);
    };
    const Director direct = [&](double t, size_t, v1::SessionUpdate& update) {
      SetTarget("t", target(t), update);
    };
    ExpectSmoothAtAnyRate(rig, {.seconds = 3}, direct, {"j1", "j2"}, {350, 700, 1.5});
    const Motion motion = Play(rig, {.seconds = 3}, direct);
    for (size_t i = 0; i < motion.poses.size(); ++i) {
      const Vector3d way = target(static_cast<double>(i + 1) / 60) - motion.poses[i].At("j2");
      ASSERT_LT((motion.poses[i].Facing("j2") - way.normalized()).norm(), 1e-3) << i;
    }
    const Motion fresh = Play(rig, {.seconds = 1.0 / 60}, [&](double, size_t, auto& update) {
      SetTarget("t", target(3), update);
    });
    EXPECT_LT((motion.poses.back().At("j2") - fresh.poses.back().At("j2")).norm(), 1e-5);
  });
  ExpectSameBitsEverywhere(rig,
                           [](std::mt19937& random, int) {
                             v1::SessionUpdate update;
                             SetTarget("t", 3 * RandomDirection(random), update);
                             update.set_global_weight(Chance(random, 0.2) ? 0 : 1);
                             return update;
                           },
                           {.sessions = 20});
}

TEST(PointingTest, AWeaponGoesFromLimitToLimitWithoutALeapAsItsTargetPassesBehind) {
  ForSeeds(2, [&](std::mt19937& random) {
    const double aside = Uniform(random, -1, 1);
    ExpectSmoothAtAnyRate(StillGunner(kWeaponAim), {.seconds = 2},
                          [&](double t, size_t, v1::SessionUpdate& update) {
                            SetTarget("t", {aside, 5.5 - 4 * t, -4}, update);
                          },
                          {"head", "rightLowerArm", "rightHand", "leftLowerArm", "leftHand"},
                          {250, 400, 1.5});
  });
}

// A snap is made to jump.
TEST(PointingTest, ASpringAnOffsetAndABlendAreSmoothAtAnyRate) {
  const v1::Rig rig = Walker(R"({"limb": {"role": "rightArm", "target": "t"}})", R"("slots": [
      {"name": "t", "modifiers": [{"spring": {"halfLifeSeconds": 0.1}},
          {"offset": {"translation": {"x": -0.05}}}, {"blend": {"weight": 0.8}}]}],)");
  ExpectToFollowSmoothly(rig, "walk", {-0.15, 1.3, 0.3}, 0.08, {"rightHand"}, {60, 300, 0.5});
}

TEST(PointingTest, AWeaponTakesTheHeadAlongByItsShare) {
  v1::Rig rig = StillGunner(kWeaponAim);
  const Oracle rest(rig);
  const auto turn = [&](const Oracle& pose, const std::string& role) {
    const std::string& bone = rig.roles().at(role);
    return Eigen::Quaterniond(pose.Rotation(bone) * rest.Rotation(bone).inverse());
  };
  Puppet gunner(rig);
  const Oracle pose = gunner.Aim("t", {1, 3.5, 4}).pose();
  EXPECT_TRUE(gunner.solver().parts(0).arrived());
  const Eigen::Quaterniond weapon = turn(pose, "rightHand");
  const Eigen::Quaterniond none = Eigen::Quaterniond::Identity();
  EXPECT_GT(Degrees(weapon), 25);
  EXPECT_LT(Degrees(turn(pose, "head"), none.slerp(0.8, weapon)), 0.01);
  EXPECT_LT(Degrees(turn(pose, "neck"), none.slerp(0.4, weapon)), 0.01);
  EXPECT_LT(Degrees(turn(gunner.Update(R"({"globalWeight": 0.5})").pose(), "head"),
                    none.slerp(0.4, weapon)),
            0.01);
  ExpectSameBitsEverywhere(
      rig, [&](std::mt19937& random, int) { return RandomSolverUpdate(rig, random); },
      {.sessions = 20, .ticks = 2});

  rig.mutable_roles()->erase("head");
  v1::Scene scene;
  (*scene.mutable_rigs())["r"] = rig;
  EXPECT_THAT(std::string(Scene::Create(scene).status().message()),
              testing::HasSubstr(R"(head_weight: no bone has the role "head")"));
}

}  // namespace
}  // namespace sinew::test

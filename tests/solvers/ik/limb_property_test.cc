#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

// j0 to j4, bending at j2.
v1::Rig RandomLimbRig(std::mt19937& random, bool shear, const std::string& settings = "") {
  return With(RandomSkeleton(random, 4, shear),
              R"({"sets": [{"fadeOutSeconds": 0.05, "solvers": [{"limb": {)" + settings +
                  R"("root": "j0", "mid": "j2", "tip": "j4", "target": "t", "pole": "pole"}}]}]})");
}

TEST(LimbPropertyTest, KeepsTheRulesOfAllSolvers) {
  ForSeeds(60, [](std::mt19937& random) {
    const bool shear = Chance(random, 0.5);
    ExpectWhatHoldsForAllSolvers({RandomLimbRig(random, shear), "j4"}, random);
  });
}

TEST(LimbPropertyTest, ReachesAnyPoseThatItsJointsCanTake) {
  ForSeeds(200, [](std::mt19937& random) {
    const bool shear = Chance(random, 0.3);
    v1::Rig rig = RandomLimbRig(random, shear);
    const Eigen::Vector3d hinge = RandomDirection(random);
    const bool hinged = Chance(random, 0.3);
    if (hinged) {
      rig = With(rig, R"({"joints": [{"bone": "j2", "limit": {"minDegrees": -40, "maxDegrees": 130,
                                                              "axis": )" +
                          Json(hinge) + "}}]}");
    }
    v1::SessionUpdate update;
    *update.mutable_pose() = RandomPose(random, rig, 180);
    *update.mutable_root()->mutable_rotation() = ToMessage(RandomRotation(random));
    *update.mutable_root()->mutable_scale() = ToMessage(Eigen::Vector3d(2, -2, 2));

    v1::Pose turned;
    auto& named = *turned.mutable_named();
    *named["j0"].mutable_rotation() = ToMessage(RandomRotation(random));
    *named["j2"].mutable_rotation() =
        ToMessage(Oracle(rig).LocalRotation("j2") * Turn(Uniform(random, -40, 130), hinge));
    *named["j4"].mutable_rotation() = ToMessage(RandomRotation(random));
    const Oracle goal = Oracle(rig).Place(update.root()).Lay(update.pose()).Lay(turned);
    *(*update.mutable_targets())["t"].mutable_position() = ToMessage(goal.Position("j4"));
    *(*update.mutable_targets())["pole"].mutable_position() = ToMessage(goal.Position("j2"));

    Puppet limb(rig);
    limb.Update(update);
    const double length = goal.Distance("j0", "j2") + goal.Distance("j2", "j4");
    EXPECT_THAT(limb.Position("j4"), IsNear(goal.Position("j4"), 2e-5 * length));
    const Eigen::Vector3d root = goal.Position("j0");
    const double off_line = Degrees(goal.Position("j2") - root, goal.Position("j4") - root);
    if (!hinged && off_line > 15 && off_line < 165) {
      EXPECT_THAT(limb.Position("j2"), IsNear(goal.Position("j2"), 1e-4 * length));
    }
  });
}

TEST(LimbPropertyTest, APartWeightIsASlerpOfEachLocalRotation) {
  ForSeeds(40, [](std::mt19937& random) {
    const v1::Rig rig = RandomLimbRig(random, false);
    v1::SessionUpdate update;
    *update.mutable_pose() = RandomPose(random, rig, 180);
    v1::Target& target = (*update.mutable_targets())["t"];
    *target.mutable_position() = ToMessage(RandomDirection(random));
    *target.mutable_rotation() = ToMessage(RandomRotation(random));
    const Oracle incoming = Oracle(rig).Lay(update.pose());
    const Oracle solved = Puppet(rig).Update(update).pose();
    update.set_global_weight(static_cast<float>(Uniform(random, 0, 1)));
    const Oracle blended = Puppet(rig).Update(update).pose();
    for (const char* bone : {"j0", "j2", "j4"}) {
      const Eigen::Quaterniond wanted =
          incoming.LocalRotation(bone).slerp(update.global_weight(), solved.LocalRotation(bone));
      EXPECT_LT(Degrees(blended.LocalRotation(bone), wanted), 2e-4) << bone;
    }
  });
}

TEST(LimbPropertyTest, TheTipTakesARotationThroughMirrorsAndTwistBones) {
  ForSeeds(40, [](std::mt19937& random) {
    const v1::Rig rig =
        RandomLimbRig(random, false, R"("twistBones": [{"bone": "j3", "share": 0.5}],)");
    const Eigen::Quaterniond wanted = RandomRotation(random);
    Puppet limb(rig);
    const Eigen::Vector3d tip = Oracle(rig).Position("j4");
    limb.Update(R"({"targets": {"t": {"position": )" + Json(tip) + R"(, "rotation": )" +
                Json(wanted) + "}}}");
    EXPECT_THAT(limb.Position("j4"), IsNear(tip, 2e-5));
    // What is left once the rotation is taken out is a scale along the tip's own axes.
    const Eigen::Matrix3d axes = limb.pose().World("j4").linear().colwise().normalized();
    EXPECT_TRUE((wanted.inverse() * axes).cwiseAbs().isIdentity(1e-5));
  });
}

TEST(LimbPropertyTest, GivesTheSameBitsEverywhere) {
  ForSeeds(2, [](std::mt19937& random) {
    for (const char* joints : {"{}", R"({"joints": [
             {"bone": "j2", "hinge": "Y", "limit": {"minDegrees": -20, "maxDegrees": 100}},
             {"bone": "j4", "hinge": "X", "limit": {"minDegrees": -90, "maxDegrees": 90}}]})"}) {
      const v1::Rig rig =
          With(RandomLimbRig(random, true, R"("softness": 0.1, "twistBones": [{"bone": "j3"}],)"),
               joints);
      ExpectSameBitsEverywhere(rig,
                               [&](std::mt19937& own, int) {
                                 v1::SessionUpdate update = RandomSolverUpdate(rig, own);
                                 if (Chance(own, 0.2)) {
                                   *(*update.mutable_targets())["pole"].mutable_position() =
                                       ToMessage(RandomDirection(own));
                                 }
                                 return update;
                               },
                               {.ticks = 4});
    }
  });
}

}  // namespace
}  // namespace sinew::test

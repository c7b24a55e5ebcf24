#include "tests/solvers/scene/fading_arm.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kSpawnTwoArms = R"({
    "spawn": [{"id": 9, "rig": "arm"}, {"id": 4, "rig": "arm"}],
    "updates": [{"id": 9, "targets": {"t": {"position": {"y": 0.5}}}},
                {"id": 4, "targets": {"t": {"position": {"z": 0.5}}}}]})";

TEST(SceneTest, WorldTransformsAreThoseOfForwardKinematicsUnderAnyMirrors) {
  ForSeeds(20, [](std::mt19937& random) {
    const v1::Rig rig = RandomSkeleton(random, 6, /*shear=*/false);
    v1::SessionUpdate update;
    for (const v1::Bone& bone : rig.bones()) update.mutable_output()->add_world(bone.name());
    const v1::SessionResult result = Puppet(rig).Update(update).result();
    ASSERT_EQ(result.world_size(), rig.bones_size());
    for (const auto& [bone, world] : result.world()) {
      const Eigen::Affine3d given = Eigen::Translation3d(ToEigen(world.translation())) *
                                    ToEigen(world.rotation()) *
                                    Eigen::Scaling(ToEigen(world.scale()));
      EXPECT_TRUE(given.isApprox(Oracle(rig).World(bone), 1e-5)) << bone;
    }
  });
}

TEST(SceneTest, TheLastNumberAgainRepeatsTheFrameAndOthersAreRefused) {
  const auto scene = FadingArmScene();
  Step(*scene, kSpawnTwoArms);
  const v1::Frame second = Step(*scene, R"({"number": 2})");
  EXPECT_EQ(Bits(Step(*scene, R"({"number": 2, "despawn": [4]})")), Bits(second));
  EXPECT_TRUE(scene->stats().repeated);
  for (const char* tick : {R"({"number": 1})", R"({"number": 4})"}) {
    EXPECT_THAT(scene->Step(FromJson<v1::Tick>(tick)).status().ToString(), HasSubstr("expected 3"));
  }
  EXPECT_EQ(Step(*scene, "{}").number(), 3);
  EXPECT_EQ(scene->session_count(), 2);
}

TEST(SceneTest, ABrokenRigIsRefusedWithEveryError) {
  const auto scene = Scene::Create(FromJson<v1::Scene>(R"({"metresPerUnit": 0, "rigs": {
      "b": {}, "a": {"bones": [{"name": "x", "parent": "x"}]}}})"));
  EXPECT_THAT(std::string(scene.status().message()),
              testing::MatchesRegex("out-of-range: metres_per_unit: .*\n"
                                    "bone-cycle: rigs\\[\"a\"\\].bones\\[0\\].parent: .*\n"
                                    "missing: rigs\\[\"b\"\\].bones: .*"));
}

TEST(SceneTest, ResultsComeByRisingIdWithWhatEachSessionAskedFor) {
  const auto scene = FadingArmScene();
  v1::Frame frame = Step(*scene, kSpawnTwoArms);
  EXPECT_EQ(frame.sessions(0).id(), 4);
  EXPECT_THAT(frame.sessions(0).pose().bones(), ElementsAre(0, 1, 2));
  EXPECT_EQ(frame.sessions(0).pose().rotations_size(), 12);
  EXPECT_EQ(frame.sessions(0).pose().translations_size(), 0);

  frame = Step(*scene, R"({"updates": [{"id": 4, "output": {"bones": "NONE", "world": ["j2"]}},
                                       {"id": 9, "output": {"bones": "ALL", "diagnostics": true}}]})");
  EXPECT_FALSE(frame.sessions(0).has_pose());
  EXPECT_THAT(ToEigen(frame.sessions(0).world().at("j2").translation()), IsAt(0, 0, 0.5));
  EXPECT_EQ(frame.sessions(1).pose().bones_size(), 0);
  EXPECT_EQ(frame.sessions(1).pose().scales_size(), 12);
  EXPECT_EQ(frame.sessions(1).sets_size(), 1);

  // Nothing of session 4's result is left in the place that session 9 takes over.
  EXPECT_EQ(Bits(Step(*scene, R"({"despawn": [4]})").sessions(0)), Bits(frame.sessions(1)));
}

TEST(SceneTest, WorldTransformsAreAsGoodFarAwayAsAtTheOrigin) {
  Puppet arm(FadingArm());
  const Eigen::Vector3d far(1e5, 0, -1e5);
  const Eigen::Vector3d target = far + Eigen::Vector3d(0.3, 0.7, 0.2);
  arm.Update(R"({"output": {"bones": "ALL", "world": ["grip"]},
                 "root": {"scale": {"x": 2, "y": 2, "z": 2}, "translation": )" +
             Json(far) + R"(, "rotation": )" + Json(Turn(70, {1, 1, 0})) +
             R"(}, "targets": {"t": {"position": )" + Json(target) + "}}}");
  EXPECT_THAT(arm.Position("j2"), IsNear(target, 2e-6));
  const Eigen::Affine3d grip = ToEigen(arm.result().world().at("grip"));
  EXPECT_LT((grip.matrix() - arm.pose().World("grip").matrix()).norm(), 5e-6);
}

TEST(SceneTest, ATargetInCharacterSpaceMovesWithTheRoot) {
  Puppet arm(FadingArm());
  arm.Update(R"({"targets": {"t": {"position": {"x": 0.5}, "space": "CHARACTER"}}})");
  arm.Update(R"({"root": {"translation": {"y": 7}, "rotation": {"y": 1}}})");
  EXPECT_THAT(arm.Position("j2"), IsAt(-0.5, 7, 0));
}

TEST(SceneTest, ATargetWaitsForItsEntityAndThenFollowsIt) {
  Puppet arm(FadingArm());
  arm.Update(R"({"targets": {"t": {"entity": "cup", "position": {"x": 0.1}, "rotation": {}}}})");
  EXPECT_EQ(arm.solver().status(),
            "Waiting for the entity or session of the target in slot \"t\".");
  arm.Tick(
      R"({"dt": 1, "entities": {"cup": {"translation": {"x": 0.4}, "rotation": {"z": 1, "w": 1}}}})");
  EXPECT_THAT(arm.Position("j2"), IsAt(0.4, 0.1, 0));
  EXPECT_LT(Degrees(arm.pose().Rotation("j2"), Turn(90, {0, 0, 1})), 1e-3);
  EXPECT_THAT(arm.Tick(R"({"dt": 1, "removeEntities": ["cup"]})").Position("j2"), IsAt(0.7, 0, 0));
}

TEST(SceneTest, APoseReplacesTheWholeInputPose) {
  Puppet arm(FadingArm());
  const std::string rest = Bits(arm.Update("{}").result().pose());
  arm.Update(R"({"pose": {"bones": [1], "rotations": [0, 0, 2, 2], "translations": [1, 0, 0],
                          "named": {"other": {"scale": {"x": 3, "y": 3, "z": 3}}}}})");
  EXPECT_THAT(arm.Update("{}").Position("j2"), IsAt(1, 0.4, 0));
  EXPECT_EQ(arm.result().pose().scales(9), 3);
  arm.Update(R"({"pose": {"bones": [0], "rotations": [0, 0, 1, 0]}})");
  EXPECT_THAT(arm.Position("j2"), IsAt(-0.7, 0, 0));
  EXPECT_EQ(Bits(arm.Update(R"({"pose": {}})").result().pose()), rest);
}

TEST(SceneTest, ReplacingARigKeepsWhatStillHasAName) {
  v1::Rig longer = FadingArm();
  longer.mutable_bones(2)->mutable_rest()->mutable_translation()->set_x(0.5);
  longer.mutable_bones()->SwapElements(0, 3);
  longer.mutable_parameters()->SwapElements(0, 1);
  longer.mutable_sets(0)->set_weight(0.5);

  Puppet arm(FadingArm());
  arm.Aim("t", {0, 0.5, 0});
  arm.Update(
      R"({"parameters": {"ik": 0.25}, "pose": {"named": {"other": {"translation": {"y": 5}}}}})",
      0.01);
  v1::Tick replace;
  replace.set_dt(0.01);
  (*replace.mutable_rigs())["rig"] = longer;
  arm.Tick(replace);
  EXPECT_NEAR(arm.set().applied_weight(), 0.8, 1e-6);
  EXPECT_EQ(arm.set().final_weight(), 0.125);
  EXPECT_NEAR(arm.solver().reach(), 0.8, 1e-6);
  EXPECT_THAT(arm.Position("other"), IsAt(0, 5, 0));

  arm.Tick(R"({"rigs": {"rig": {"bones": [{"name": "x", "parent": "y"}]}}})");
  EXPECT_THAT(Places(arm.frame().problems()),
              ElementsAre(R"(unknown-bone @ rigs["rig"].bones[0].parent)"));
  EXPECT_NEAR(arm.solver().reach(), 0.8, 1e-6);
}

TEST(SceneTest, ASessionMovesToAnotherRigWithItsInputsAndItsOutput) {
  const auto scene = FadingArmScene();
  v1::Tick tick = FromJson<v1::Tick>(kSpawnTwoArms);
  (*tick.mutable_rigs())["twin"] = With(FadingArm(), R"({"parameters": [{"name": "extra"}]})");
  tick.mutable_updates(0)->mutable_output()->add_world("grip");
  const v1::Frame before = Step(*scene, tick);
  const v1::Frame after =
      Step(*scene, R"({"updates": [{"id": 9, "rig": "twin", "parameters": {"extra": 1}}]})");
  EXPECT_EQ(after.problems_size(), 0);
  EXPECT_EQ(Bits(after.sessions(0)), Bits(before.sessions(0)));
  EXPECT_EQ(Bits(after.sessions(1)), Bits(before.sessions(1)));
}

TEST(SceneTest, ATeleportedSessionEqualsAFreshOne) {
  const std::string there = R"("root": {"translation": {"x": 50}}, "parameters": {"ik": 0.3},
                               "targets": {"t": {"position": {"x": 50, "y": 0.4}}}})";
  Puppet moved(FadingArm());
  moved.Aim("t", {0.2, 0.2, 0}).Update(R"({"teleport": true, )" + there);
  EXPECT_EQ(Bits(moved.result()), Bits(Puppet(FadingArm()).Update("{" + there).result()));
}

TEST(SceneTest, RefusesWhatOnlyAServerCanAnswer) {
  const auto scene = FadingArmScene();
  for (const std::string field : {"heartbeat", "snapshot"}) {
    const absl::Status status =
        scene->Step(FromJson<v1::Tick>("{\"" + field + "\": true}")).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status));
    EXPECT_THAT(std::string(status.message()),
                testing::StartsWith("conflict: " + field + ": only a server"));
  }
  EXPECT_EQ(scene->last_number(), 0);
}

TEST(SceneTest, KeepsALeaseInItsSettingsIfItIsOne) {
  const auto scene = FadingArmScene(R"({"lease_seconds": 0.1})");
  EXPECT_EQ(Bits(scene->settings()), Bits(FromJson<v1::Scene>(R"({"lease_seconds": 0.1})")));
  for (const double seconds : {0.099, 0.0, -1.0, double{INFINITY}, double{NAN}}) {
    v1::Scene description;
    description.set_lease_seconds(seconds);
    EXPECT_THAT(std::string(Scene::Create(description).status().message()),
                testing::HasSubstr(": lease_seconds: "));
  }
}

TEST(SceneTest, CountsTheSetsThatItSkips) {
  const auto scene = FadingArmScene();
  Step(*scene, kSpawnTwoArms);
  Step(*scene, R"({"spawn": [{"id": 1, "rig": "arm"}]})");
  EXPECT_EQ(scene->stats().characters_solved, 3);
  EXPECT_EQ(scene->stats().sets_skipped, 1);
}

TEST(SceneTest, TheUnitScalesTheTolerance) {
  for (const auto& [unit, arrives] : {std::pair{"1", false}, {"0.01", true}}) {
    const auto scene = FadingArmScene(R"({"output": {"diagnostics": true}, "metresPerUnit": )" +
                                      std::string(unit) + "}");
    const v1::Frame frame = Step(*scene, R"({"spawn": [{"id": 1, "rig": "arm"}],
        "updates": [{"id": 1, "targets": {"t": {"position": {"x": 0.75}}}}]})");
    EXPECT_EQ(frame.sessions(0).sets(0).solvers(0).arrived(), arrives);
  }
}

}  // namespace
}  // namespace sinew::test

#include <cmath>

#include "tests/solvers/scene/fading_arm.h"
#include "tests/support/crowd.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;

constexpr const char* kSpawnAPair = R"({"spawn": [{"id": 1, "rig": "arm"}, {"id": 2, "rig": "arm"}],
    "updates": [{"id": 1, "targets": {"t": {"position": {"y": 0.5}}}}]})";

TEST(BadInputTest, ABadUpdateCostsOnlyThatSessionThatUpdate) {
  const std::pair<std::string, std::string> cases[] = {
      {R"("root": {"translation": {"x": "NaN"}})", "not-finite @ updates[0].root.translation.x"},
      {R"("root": {"rotation": {"w": "Infinity"}})", "not-finite @ updates[0].root.rotation"},
      {R"("root": {"scale": {"x": 1e30}})", "out-of-range @ updates[0].root.scale.x"},
      {R"("pose": {"rotations": [0, 0, 0, 1]})", "wrong-length @ updates[0].pose.rotations"},
      {R"("pose": {"bones": [1], "scales": [1, "NaN", 1]})",
       "not-finite @ updates[0].pose.scales[1]"},
      {R"("pose": {"bones": [4]})", "unknown-bone @ updates[0].pose.bones[0]"},
      {R"("pose": {"bones": [1, 1]})", "duplicate @ updates[0].pose.bones[1]"},
      {R"("pose": {"named": {"grip": {}}})", R"(unknown-bone @ updates[0].pose.named["grip"])"},
      {R"("targets": {"x": {}})", R"(unknown-slot @ updates[0].targets["x"])"},
      {R"("targets": {"t": {"position": {"z": 1e300}}})",
       R"(out-of-range @ updates[0].targets["t"].position.z)"},
      {R"("targets": {"t": {"space": 9}})", R"(unknown-enum @ updates[0].targets["t"].space)"},
      {R"("targets": {"t": {"space": "CHARACTER", "entity": "e"}})",
       R"(conflict @ updates[0].targets["t"].space)"},
      {R"("clearTargets": ["x"])", "unknown-slot @ updates[0].clear_targets[0]"},
      {R"("parameters": {"x": 1})", R"(unknown-parameter @ updates[0].parameters["x"])"},
      {R"("parameters": {"armed": 2})", R"(out-of-range @ updates[0].parameters["armed"])"},
      {R"("parameters": {"ik": 1e39})", R"(out-of-range @ updates[0].parameters["ik"])"},
      {R"("output": {"world": ["x"]})", "unknown-bone @ updates[0].output.world[0]"},
      {R"("controls": [{"set": "reach", "solver": "x"}])",
       "unknown-stage @ updates[0].controls[0].solver"},
      {R"("rig": "x")", "unknown-rig @ updates[0].rig"},
  };
  const std::string good = R"({"id": 2, "targets": {"t": {"position": {"z": 0.3}}}}]})";
  const auto clean = FadingArmScene();
  Step(*clean, kSpawnAPair);
  const std::string expected = Bits(Step(*clean, R"({"updates": [)" + good));
  for (const auto& [fields, problem] : cases) {
    const auto scene = FadingArmScene();
    Step(*scene, kSpawnAPair);
    v1::Frame frame =
        Step(*scene, R"({"updates": [{"id": 1, "globalWeight": 0, )" + fields + "}, " + good);
    ASSERT_THAT(Places(frame.problems()), ElementsAre(problem));
    EXPECT_EQ(frame.problems(0).session(), 1);
    frame.clear_problems();
    EXPECT_EQ(Bits(frame), expected) << fields;
  }
}

TEST(BadInputTest, BadSpawnsAndEntitiesAreReportedInOrder) {
  const auto scene = FadingArmScene();
  Step(*scene, kSpawnAPair);
  const v1::Frame frame = Step(*scene, R"({"dt": -1, "despawn": [7],
      "spawn": [{"rig": "arm"}, {"id": 1, "rig": "arm"}, {"id": 3, "rig": "leg"}],
      "entities": {"b": {"scale": {"x": "NaN"}}, "": {}}, "updates": [{"id": 3}]})");
  EXPECT_THAT(
      Places(frame.problems()),
      ElementsAre("out-of-range @ dt", "unknown-session @ despawn[0]", "missing @ spawn[0].id",
                  "duplicate @ spawn[1].id", "unknown-rig @ spawn[2].rig",
                  R"(missing @ entities[""])", R"(not-finite @ entities["b"].scale.x)",
                  "unknown-session @ updates[0].id"));
  EXPECT_EQ(frame.sessions_size(), 2);
}

TEST(BadInputTest, AnInvalidSolveReturnsTheLastGoodPoseAndUndoesItsState) {
  Puppet arm(FadingArm());
  const std::string good = Bits(arm.Aim("t", {0, 0.5, 0}).result().pose());
  arm.Tick(R"({"dt": 0.05, "updates": [{"id": 1, "parameters": {"ik": 0},
      "pose": {"named": {"j0": {"scale": {}}, "other": {"translation": {"x": 1}}}}}]})");
  EXPECT_THAT(Places(arm.frame().problems()), ElementsAre("solve-invalid @ "));
  EXPECT_EQ(Bits(arm.result().pose()), good);
  EXPECT_EQ(arm.solver().outcome(), v1::SolverDiagnostics::FAILED);

  // The parameter stayed applied, and the fade starts only now.
  EXPECT_NEAR(arm.Update(R"({"pose": {}})", 0.01).set().applied_weight(), 0.9, 1e-6);
}

TEST(BadInputTest, ScalesThatWouldOverflowReturnTheRestPoseAtFirst) {
  Puppet arm(FadingArm());
  arm.Tick(
      R"({"updates": [{"id": 1, "pose": {"bones": [0, 1], "scales": [1e6, 1, 1, 1e6, 1, 1]}}]})");
  EXPECT_THAT(Places(arm.frame().problems()), ElementsAre("solve-invalid @ "));
  EXPECT_THAT(arm.Position("j2"), IsAt(0.7, 0, 0));
}

TEST(BadInputTest, EachSceneLimitRefusesWhatIsPastItAndKeepsTheRest) {
  const auto problems_under = [](const Limits& limits) {
    const auto scene = FadingArmScene("{}", {.limits = limits});
    v1::Tick tick = FromJson<v1::Tick>(R"({"entities": {"a": {}, "b": {}},
        "rigs": {"dot": {"bones": [{"name": "dot"}]}},
        "spawn": [{"id": 1, "rig": "arm"}, {"id": 2, "rig": "arm"}]})");
    return Places(Step(*scene, tick).problems());
  };
  EXPECT_THAT(problems_under({.rigs = 2, .sessions = 2, .entities = 2}), ElementsAre());
  EXPECT_THAT(problems_under({.rigs = 1}), ElementsAre(R"(limit-exceeded @ rigs["dot"])"));
  EXPECT_THAT(problems_under({.sessions = 1}), ElementsAre("limit-exceeded @ spawn[1].id"));
  EXPECT_THAT(problems_under({.entities = 1}), ElementsAre(R"(limit-exceeded @ entities["b"])"));
  EXPECT_THAT(problems_under({.frame_bytes = 400}), ElementsAre("limit-exceeded @ "));
  EXPECT_THAT(problems_under({.scene_bytes = 10, .problems = 1}),
              ElementsAre("limit-exceeded @ spawn[0].id", "limit-exceeded @ "));
}

TEST(BadInputTest, NoExtremeNumberBringsANaNOut) {
  std::mt19937 random(5);
  const auto extreme = [&] {
    const double size = std::array{0.0, 1e-44, 1e-20, 1e-6, 1.0, 1.0, 1e4, 1e6, 1e12}[random() % 9];
    return Chance(random, 0.5) ? size : -size;
  };
  const auto vector = [&](double most) {
    return ToMessage(
        Eigen::Vector3d{extreme(), extreme(), extreme()}.cwiseMin(most).cwiseMax(-most));
  };
  const auto fill = [&](v1::Transform& transform) {
    if (Chance(random, 0.5)) *transform.mutable_translation() = vector(1e12);
    if (Chance(random, 0.3)) *transform.mutable_scale() = vector(1e6);
    transform.mutable_rotation()->set_x(static_cast<float>(extreme()));
    transform.mutable_rotation()->set_w(static_cast<float>(extreme()));
  };
  const auto scene =
      FadingArmScene(R"({"output": {"bones": "ALL", "world": ["grip"], "diagnostics": true}})");
  Step(*scene, kSpawnAPair);
  for (int i = 0; i < 1500; ++i) {
    v1::Tick tick;
    fill((*tick.mutable_entities())["e"]);
    v1::SessionUpdate& update = *tick.add_updates();
    update.set_id(1);
    fill(*update.mutable_root());
    for (const char* bone : {"j0", "j1", "j2"})
      fill((*update.mutable_pose()->mutable_named())[bone]);
    for (const char* slot : {"t", "pole"}) {
      v1::Target& target = (*update.mutable_targets())[slot];
      *target.mutable_position() = vector(1e12);
      target.mutable_rotation();
      if (Chance(random, 0.3)) target.set_entity("e");
    }
    const std::string text = Step(*scene, tick).sessions(0).ShortDebugString();
    ASSERT_TRUE(text.find("nan") == std::string::npos && text.find("inf") == std::string::npos)
        << text;
  }
}

}  // namespace
}  // namespace sinew::test

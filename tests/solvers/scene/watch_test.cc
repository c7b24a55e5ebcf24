#include "solvers/scene/watch.h"

#include <cmath>
#include <stdexcept>

#include "sinew/engine/custom_processor.h"
#include "sinew/engine/custom_solver.h"
#include "solvers/scene/scene_internals.h"
#include "tests/support/messages.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

v1::Scene SceneOfOneArm(const std::string& rig_fields) {
  v1::Scene scene;
  (*scene.mutable_rigs())["arm"] = With(LineOfBones({{0.3, 0, 0}, {0.3, 0, 0}}), rig_fields);
  return scene;
}

TEST(LookTest, TheInputsThatItDescribesGiveAnotherSceneTheSameResults) {
  const v1::Scene description = SceneOfOneArm(R"({
    "sockets": [{"name": "grip", "bone": "j2"}],
    "parameters": [{"name": "p"}], "tags": ["armed"],
    "controller": {"states": ["idle", "run"], "modes": ["cast"], "stances": ["low"]},
    "sets": [{"name": "reach",
      "processors": [{"name": "p", "parameter": {"name": "p"}}, {"state": {"states": ["run"], "profile": 2}},
                     {"conditions": {"tag": "armed"}}, {"name": "never", "stance": {}},
                     {"look_at_range": {"max_degrees": 170, "up_vector": "up"}}],
      "solvers": [{"name": "arm", "limb": {"root": "j0", "tip": "j2", "target": "hand", "pole": "elbow"}}]}]})");
  const auto request = FromJson<v1::WatchRequest>(
      R"({"inputs": true, "output": {"bones": "ALL", "diagnostics": true, "world": ["grip"]}})");
  const auto original = MakeScene(description);
  Step(*original, R"({
    "spawn": [{"id": 9, "rig": "arm"}, {"id": 4, "rig": "arm"}],
    "entities": {"ball": {"translation": {"x": 2.2, "y": 0.3}}, "cart": {"translation": {"x": 2}}},
    "vectors": {"up": {"x": 1}},
    "updates": [{"id": 9, "root_entity": "cart", "global_weight": 0.9,
      "pose": {"named": {"j1": {"rotation": {"z": 0.6, "w": 0.8}}}},
      "sockets": {"grip": {"translation": {"y": 0.1}}},
      "targets": {"hand": {"entity": "ball", "position": {"z": 0.1}, "rotation": {"x": 1}},
                  "elbow": {"position": {"z": -1}, "space": "CHARACTER"}},
      "aimer": {"direction": {"y": 1, "z": 1}}, "parameters": {"p": 0.8}, "tags": {"armed": true},
      "controller": {"state": "run", "profile": 2},
      "controls": [{"set": "reach", "processor": "never", "active": false},
                   {"set": "reach", "solver": "arm", "weight": 0.5}]}]})");
  const v1::WatchResponse seen = WatchScene(*original, request, true).value();
  ASSERT_EQ(seen.frame().sessions_size(), 2);
  EXPECT_GT(seen.frame().sessions(1).sets(0).final_weight(), 0.1);

  const auto copy = MakeScene(seen.scene());
  EXPECT_EQ(Places(Step(*copy, seen.inputs()).problems()), Places(seen.frame().problems()));
  EXPECT_EQ(Bits(WatchScene(*copy, request, true).value()), Bits(seen));
  EXPECT_THAT(SceneInternals::FirstSessions(*original, 1), testing::ElementsAre(4));
}

class DrawingProcessor : public CustomProcessor<int> {
 public:
  float Evaluate(const Character& /*character*/, float /*incoming*/, int& ticks) const override {
    ++ticks;
    return 1;
  }

  void Draw(const Character& /*character*/, const int& ticks, Canvas& canvas) const override {
    canvas.Sphere({0, 1, 0}, ticks);
    canvas.Sphere({NAN, 0, 0}, 1);
    throw std::runtime_error("no more");
  }
};

class DrawingSolver : public CustomSolver<> {
 public:
  explicit DrawingSolver(SolverSetup& /*setup*/) {}

  void Solve(Body& /*body*/, State& /*state*/) const override {}

  void Draw(const Character& /*character*/, const State& /*state*/, Canvas& canvas) const override {
    for (int i = 0; i < 2 * Canvas::kMostShapes; ++i) canvas.Line({}, {0, 0, 1});
  }
};

TEST(LookTest, ActiveCustomStagesDrawInWorldSpaceOnlyWhenAsked) {
  Registry types = BuiltInTypes();
  ASSERT_TRUE(RegisterProcessor<DrawingProcessor>(types, "ring").ok());
  ASSERT_TRUE(RegisterSolver<DrawingSolver>(types, "ray").ok());
  const auto scene = MakeScene(SceneOfOneArm(R"({"sets": [{"name": "s",
      "processors": [{"custom": {"type": "ring"}}],
      "solvers": [{"name": "ray", "custom": {"type": "ray"}}]}]})"),
                               {.types = &types});
  const v1::Frame first = Step(*scene, R"({"spawn": [{"id": 1, "rig": "arm"}], "updates": [
      {"id": 1, "root": {"translation": {"x": 5}, "scale": {"x": 2, "y": 2, "z": 2}}}]})");
  EXPECT_THAT(first.sessions(0).shapes(), testing::IsEmpty());

  const v1::Frame looked = scene->Inspect(FromJson<v1::Output>(R"({"shapes": true})")).value();
  const v1::SessionResult& result = looked.sessions(0);
  ASSERT_EQ(result.shapes_size(), Canvas::kMostShapes);
  EXPECT_THAT(result.sets(), testing::IsEmpty());
  EXPECT_EQ(Bits(result.shapes(0)),
            Bits(FromJson<v1::Shape>(R"({"sphere": {"centre": {"x": 5, "y": 2}, "radius": 2}})")));
  EXPECT_EQ(result.shapes(1).line().end().z(), 2);

  const v1::Frame second = Step(*scene, R"({"updates": [{"id": 1, "output": {"shapes": true},
      "controls": [{"set": "s", "solver": "ray", "active": false}]}]})");
  EXPECT_THAT(second.problems(), testing::IsEmpty());
  ASSERT_EQ(second.sessions(0).shapes_size(), 1);
  EXPECT_EQ(second.sessions(0).shapes(0).sphere().radius(), 4);
}

}  // namespace
}  // namespace sinew::test

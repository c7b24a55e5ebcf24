#include <random>

#include "absl/strings/str_cat.h"
#include "tests/replay/fixture.h"

namespace sinew::test {
namespace {

TEST(CheckpointTest, GoesBackAndForwardOverSpawnsRigsAndGround) {
  const std::vector<std::string> expected = EverythingsBits();
  const int count = Everything().ticks_size();
  const std::unique_ptr<Scene> scene = EverythingAt(0);
  std::vector<Checkpoint> checkpoints(count);
  for (Checkpoint& checkpoint : checkpoints) {
    scene->Save(checkpoint);
    StepOn(*scene);
  }

  std::mt19937 random(3);
  for (int trial = 0; trial < 60 / kStride; ++trial) {
    const auto number = static_cast<int>(random() % count);
    Require(scene->RollBack(checkpoints[number]));
    ASSERT_EQ(scene->last_number(), number);
    if (number > 0) {
      ASSERT_TRUE(Bits(Apply(*scene, absl::StrCat(R"({"number": )", number, "}"))) ==
                  expected[number]);
    }
    for (int next = number + 1; next <= std::min(number + 6, count); ++next) {
      ASSERT_TRUE(Bits(StepOn(*scene)) == expected[next]) << "from " << number << ", at " << next;
    }
  }
}

TEST(CheckpointTest, LeavesNothingOfAWrongGuess) {
  const std::vector<std::string> expected = EverythingsBits();
  auto guess = FromJson<v1::Tick>(R"({"dt": 0.5, "despawn": [1, 2, 20, 100],
      "spawn": [{"id": 2, "rig": "beast"}, {"id": 1, "rig": "new"}, {"id": 6, "rig": "hero"}],
      "remove_ground": ["hill"], "ground": {"planes": [{"point": {"y": 1}}]},
      "remove_entities": ["ball"], "entities": {"ghost": {}}, "vectors": {"gravity": {"x": 1}},
      "updates": [{"id": 3, "rig": "beast", "output": {"bones": "ALL"}},
                  {"id": 6, "update_period": 9, "targets": {"mark": {"session": 5, "socket": "rightToes"}}}],
      "rigs": {"new": {"bones": [{"name": "only"}]}}})");
  ((*guess.mutable_rigs())["hero"] = Everything().scene().rigs().at("hero")).clear_guard();

  const std::unique_ptr<Scene> scene = EverythingAt(0);
  Checkpoint checkpoint;
  for (int next = 1; next <= Everything().ticks_size(); ++next) {
    if (next % kStride == 0) {
      const std::string before = Required(scene->Snapshot());
      scene->Save(checkpoint);
      Required(scene->Step(guess));
      Require(scene->RollBack(checkpoint));
      ASSERT_TRUE(Required(scene->Snapshot()) == before) << next;
    }
    ASSERT_TRUE(Bits(StepOn(*scene)) == expected[next]) << next;
  }
  EXPECT_TRUE(Required(scene->Snapshot()) ==
              Required(EverythingAt(Everything().ticks_size())->Snapshot()));
}

TEST(CheckpointTest, ServesOnlyTheSceneThatLastSavedIntoIt) {
  const std::unique_ptr<Scene> scene = EverythingAt(2);
  Checkpoint checkpoint;
  EXPECT_THAT(TextOf(scene->RollBack(checkpoint)), StartsWith("conflict: checkpoint: "));
  EverythingAt(1)->Save(checkpoint);
  EXPECT_THAT(TextOf(scene->RollBack(checkpoint)), StartsWith("conflict: checkpoint: "));
  EXPECT_EQ(scene->last_number(), 2);
  scene->Save(checkpoint);
  EXPECT_TRUE(scene->RollBack(checkpoint).ok());
}

}  // namespace
}  // namespace sinew::test

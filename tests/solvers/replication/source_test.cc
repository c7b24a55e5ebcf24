// A source ends up with what the engine has, however the ticks and frames put it.
#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "sinew/columns.h"
#include "sinew/importers/mannequin.h"
#include "tests/support/messages.h"
#include "tests/support/replication/broadcast.h"
#include "tests/support/replication/games.h"

namespace sinew::test {
namespace {

using ::testing::StartsWith;

class ReplicationSourceTest : public testing::Test {
 protected:
  void Start(const std::string& json = "{}") {
    v1::Scene scene = Players(Mannequin(), 0).scene;
    const auto more = FromJson<v1::Scene>(json);
    scene.MergeFrom(more);
    if (more.rigs().contains("body")) (*scene.mutable_rigs())["body"].MergeFrom(Mannequin());
    broadcast_.emplace(scene, BroadcastOptions{.conditions = {0, 0, 0}, .ticks_per_packet = 1});
    Step(R"({"spawn": [{"id": 1, "rig": "body"}, {"id": 2, "rig": "body"}],
             "updates": [{"id": 1, "play": [{"state": "run"}]}]})");
  }

  void Step(const std::string& json = "{}") { Step(FromJson<v1::Tick>(json)); }
  void Step(const v1::Tick& tick) {
    broadcast_->Step(tick);
    EXPECT_LE(broadcast_->worst_error, 0.01) << "at tick " << broadcast_->scene->last_number();
  }

  std::span<const replication::Pose> Newest() {
    return Must(broadcast_->decoder.SampleAt({broadcast_->scene->last_number()})).poses;
  }

  std::optional<Broadcast> broadcast_;
};

TEST_F(ReplicationSourceTest, ReadsEveryFormOfOutput) {
  Start();
  for (const char* output :
       {R"("bones": "ALL")", R"("bones": "MOVING")", R"("bones": "MOVING", "changed_only": true)",
        R"("bones": "ALL", "form": "BLOCKS", "diagnostics": true)",
        R"("bones": "MOVING", "form": "BLOCKS", "rotation_format": "SMALLEST_THREE_48",
           "changed_only": true)"}) {
    SCOPED_TRACE(output);
    Step(absl::Substitute(R"({"updates": [{"id": 1, "output": {$0}}, {"id": 2, "output": {$0}}]})",
                          output));
    for (int x = 1; x <= 3; ++x) {
      Step(absl::Substitute(R"({"updates": [{"id": 2, "root": {"translation": {"x": $0}}}]})", x));
      EXPECT_NEAR(Newest()[1].root.translation.x, x, 0.002);
    }
  }
}

TEST_F(ReplicationSourceTest, ATickThatASessionSkipsIsNotTakenForAnUnchangedPose) {
  Start();
  Step(R"({"updates": [{"id": 2, "update_period": 8, "velocity": {"x": 6},
                        "output": {"bones": "MOVING", "changed_only": true}}]})");
  for (int i = 0; i < 30; ++i) Step();
  const uint64_t last = broadcast_->scene->last_number();
  const auto x_at = [&](uint64_t tick) {
    return Must(broadcast_->decoder.SampleAt({tick})).poses[1].root.translation.x;
  };
  for (uint64_t tick = last - 18; tick < last - 9; ++tick)
    EXPECT_NEAR(x_at(tick + 1) - x_at(tick), 0.1, 0.01) << tick;
}

TEST_F(ReplicationSourceTest, LeavesOutASessionWhileItAsksForNoBones) {
  Start();
  Step(R"({"updates": [{"id": 2, "output": {"bones": "NONE"}}]})");
  EXPECT_EQ(Newest().size(), 1);
  Step(R"({"updates": [{"id": 2, "output": {"bones": "ALL"}}]})");
  EXPECT_EQ(Newest().size(), 2);
}

TEST_F(ReplicationSourceTest, TakesSpawnsRootsAndEntitiesFromBlocks) {
  Start();
  auto tick = FromJson<v1::Tick>(
      R"({"blocks": [{"spawn": "body", "entities": {"names": ["raft"]},
                      "root_entities": {"names": ["", "raft"]}}]})");
  v1::Block& block = *tick.mutable_blocks(0);
  block.set_ids(ToColumn(std::array<uint64_t, 2>{8, 9}));
  block.set_root_positions(ToColumn(std::array<double, 6>{1, 2, 3, 4, 5, 6}));
  block.set_root_scales(ToColumn(std::array<float, 6>{1, 1, 1, 2, 2, 2}));
  block.mutable_root_entities()->set_indices(ToColumn(std::array<uint32_t, 2>{0, 1}));
  block.mutable_entities()->set_positions(ToColumn(std::array<double, 3>{100, 0, 0}));
  Step(tick);
  ASSERT_EQ(Newest().size(), 4);
  EXPECT_NEAR(Newest()[3].root.translation.x, 104, 0.002);
}

TEST_F(ReplicationSourceTest, FollowsARootThatRidesAnEntity) {
  Start();
  Step(R"({"entities": {"raft": {"translation": {"z": 5}}},
           "updates": [{"id": 1, "root_entity": "raft", "root": {"translation": {"x": 1}}}]})");
  Step(R"({"entities": {"raft": {"translation": {"z": 7}, "rotation": {"y": 1},
                                 "scale": {"x": 2, "y": 2, "z": 2}}}})");
  EXPECT_NEAR(Newest()[0].root.translation.x, -2, 0.002);
  Step(R"({"remove_entities": ["raft"]})");
  Step(R"({"updates": [{"id": 1, "root_entity": ""}]})");
}

TEST_F(ReplicationSourceTest, FollowsARootThatTheEngineMoves) {
  Start(R"({"ground": {"planes": [{"point": {"y": 3}}]},
            "rigs": {"body": {"guard": {"max_root_speed": 6}}}})");
  Step(R"({"updates": [{"id": 1, "stand_on_ground": true, "teleport": true}]})");
  EXPECT_NEAR(Newest()[0].root.translation.y, 3, 0.002);
  Step(R"({"updates": [{"id": 2, "root": {"translation": {"x": 50}}}]})");
  Step();
  EXPECT_LT(Newest()[1].root.translation.x, 10);
  Step(R"({"updates": [{"id": 1, "stand_on_ground": false}]})");
  Step();
}

TEST_F(ReplicationSourceTest, FollowsARootThatMovesOnByItsVelocity) {
  Start();
  Step(R"({"updates": [{"id": 1, "velocity": {"x": 6}},
                       {"id": 2, "velocity": {"z": 6}, "output": {"bones": "MOVING"}}]})");
  for (int i = 0; i < 9; ++i) Step();
  EXPECT_NEAR(Newest()[0].root.translation.x, 1, 0.002);
  EXPECT_NEAR(Newest()[1].root.translation.z, 1, 0.002);
  Step(R"({"updates": [{"id": 1, "root": {"translation": {"x": 1.5}, "rotation": {"y": 1}}},
                       {"id": 2, "velocity": {}}]})");
  for (int i = 0; i < 9; ++i) Step();
}

TEST_F(ReplicationSourceTest, SkipsWhatTheEngineRefused) {
  Start();
  auto tick = FromJson<v1::Tick>(R"({
    "rigs": {"other": {"bones": [{"name": "a"}], "sets": [{"solvers": [{"limb": {}}]}]}},
    "spawn": [{"id": 1, "rig": "body"}, {"id": 3, "rig": "other"}],
    "updates": [{"id": 1, "root": {"translation": {"x": 1}}},
                {"id": 1, "root": {"translation": {"x": 9}}, "parameters": {"unknown": 1}}],
    "blocks": [{"parameters": [{"name": "unknown"}]}, {}]})");
  for (v1::Block& block : *tick.mutable_blocks())
    block.set_ids(ToColumn(std::array<uint64_t, 1>{2}));
  tick.mutable_blocks(0)->set_root_positions(ToColumn(std::array<double, 3>{7, 0, 0}));
  tick.mutable_blocks(1)->set_root_positions(ToColumn(std::array<double, 3>{8, NAN, 0}));
  Step(tick);
  ASSERT_EQ(Newest().size(), 2);
  EXPECT_NEAR(Newest()[0].root.translation.x, 1, 0.002);
  EXPECT_EQ(Newest()[1].root.translation.x, 0);
}

TEST_F(ReplicationSourceTest, FollowsSessionsToNewAndReplacedRigs) {
  Start();
  Step(R"({"rigs": {"pole": {"bones": [{"name": "a"}]}}, "updates": [{"id": 2, "rig": "pole"}]})");
  EXPECT_EQ(Newest()[1].rig, "pole");
  Step(R"({"rigs": {"pole": {"bones": [{"name": "a"},
             {"name": "b", "parent": "a", "rest": {"translation": {"y": 2}}}]}}})");
  EXPECT_EQ(Newest()[1].rotations.size(), 2 * 4);
  EXPECT_EQ(Newest()[1].skeleton, 2);
}

TEST(ReplicationSourceErrorsTest, NamesTheCauseOfEachRefusal) {
  const auto tick = FromJson<v1::Tick>(R"({"spawn": [{"id": 1, "rig": "body"}]})");
  v1::Scene description = Players(Mannequin(), 0).scene;
  EXPECT_THAT(std::string(replication::Source::Create(description, {-1}).status().message()),
              StartsWith("out-of-range: tolerance_metres"));
  description.clear_output();
  const std::unique_ptr<Scene> scene = Must(Scene::Create(description));
  replication::Source source = Must(replication::Source::Create(description));
  const auto add = [&](const v1::Tick& next) {
    return std::string(source.Add(next, *Must(scene->Step(next))).message());
  };
  EXPECT_THAT(add(tick), StartsWith("missing: output.bones: session 1 "));
  Must(scene->Step({}));
  EXPECT_THAT(add({}), StartsWith("out-of-turn: frame.number: it is 3, and the last was 1"));
  source = Must(replication::Source::Create(description));
  EXPECT_THAT(add({}), StartsWith("unknown-session: frame: no tick has spawned session 1"));
}

}  // namespace
}  // namespace sinew::test

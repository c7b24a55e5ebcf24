#include <map>
#include <numeric>

#include "tests/support/crowd.h"
#include "tests/support/dancer.h"

namespace sinew::test {
namespace {

v1::Rig Busy() {
  return Dancer(R"({"animator": {
      "states": [{"name": "move", "blend": {"parameter": "x", "points": [{"clip": "rise"}, {"clip": "slow", "x": 1}]}},
                 {"name": "shot", "clip": "lean", "once": true, "speed": 7}],
      "transitions": [{"to_state": "shot", "conditions": [{"parameter": "go"}]},
                      {"from_state": "shot", "to_state": "move", "exitTime": 0.9}],
      "layers": [{"name": "top", "weightParameter": "x"}]}})");
}

TEST(DetailTest, EveryFourthTickHasTheTimesWeightsAndPoseOfEveryTick) {
  Troupe troupe(Busy(), R"({"output": {"bones": "ALL", "playing": true}})", 9);
  std::mt19937 random(1);
  std::map<uint64_t, std::vector<int>> ticks;
  for (int tick = 0; tick < 200; ++tick) {
    auto update = FromJson<v1::SessionUpdate>(
        Chance(random, 0.1) ? Playing(R"("layer": "top", "state": "shot")") : "{}");
    (*update.mutable_parameters())["x"] = Uniform(random, 0, 1);
    if (Chance(random, 0.1)) (*update.mutable_parameters())["go"] = 1;
    v1::Tick all;
    for (uint64_t id = 1; id <= 9; ++id) {
      update.set_id(id);
      update.set_update_period(id == 1 ? 1 : 4);
      *all.add_updates() = update;
    }
    v1::Frame frame = troupe.Tick(all);
    ASSERT_EQ(frame.sessions(0).id(), 1);
    ASSERT_GE(frame.sessions(0).playing_size(), 1);
    for (v1::SessionResult& result : *frame.mutable_sessions()) {
      ticks[result.id()].push_back(tick);
      result.set_id(1);
      ASSERT_EQ(Bits(result), Bits(frame.sessions(0))) << "tick " << tick;
    }
  }
  for (uint64_t id = 2; id <= 9; ++id) {
    ASSERT_EQ(ticks[id].size(), 50);
    EXPECT_EQ(ticks[id].back() - ticks[id].front(), 196);
  }
}

TEST(DetailTest, FadesAndSpringsGetAllTheTimeSinceTheLastUpdate) {
  Troupe troupe(
      Dancer(R"({"slots": [{"name": "t", "modifiers": [{"spring": {"halfLifeSeconds": 0.2}}]}],
      "sets": [{"fadeOutSeconds": 4, "processors": [{"parameter": {"name": "x"}}],
                "solvers": [{"limb": {"root": "shoulder", "tip": "hand", "target": "t"}}]}]})"),
      R"({"output": {"diagnostics": true, "world": ["hand"]}})", 2);
  const auto both = [](const std::string& update) {
    return absl::StrCat(R"({"updates": [{"id": 1, )", update, R"(}, {"id": 2, )", update, "}]}");
  };
  troupe.Tick(
      both(R"("parameters": {"x": 1}, "targets": {"t": {"position": {"x": 0.5, "y": 0.5}}})"));
  troupe.Tick(R"({"updates": [{"id": 2, "updatePeriod": 3}]})");
  while (ResultOf(troupe.Tick(), 2) == nullptr) continue;
  troupe.Tick(
      both(R"("parameters": {"x": 0}, "targets": {"t": {"position": {"x": 0.3, "z": 0.3}}})"));
  int compared = 0;
  for (int tick = 0; tick < 29; ++tick) {
    const v1::Frame frame = troupe.Tick();
    if (frame.sessions_size() < 2) continue;
    ++compared;
    const v1::SessionResult& often = frame.sessions(0);
    const v1::SessionResult& seldom = frame.sessions(1);
    EXPECT_NEAR(seldom.sets(0).applied_weight(), often.sets(0).applied_weight(), 1e-6);
    EXPECT_THAT(ToEigen(seldom.world().at("hand").translation()),
                IsNear(ToEigen(often.world().at("hand").translation()), 1e-6));
  }
  EXPECT_EQ(compared, 10);
}

TEST(DetailTest, PhasesSpreadTheLoadAndDependOnTheIdAlone) {
  Troupe crowd(Dancer(), R"({"output": {"form": "BLOCKS"}})", 400);
  Troupe few(Dancer(), "{}", 7);
  v1::Block& block = *crowd.next.add_blocks();
  std::vector<uint64_t> ids(400);
  std::iota(ids.begin(), ids.end(), 1);
  block.set_ids(BytesOf(ids));
  block.set_update_periods(BytesOf(std::vector<uint32_t>(400, 4)));
  size_t total = 0;
  for (int tick = 0; tick < 4; ++tick) {
    const auto due = NumbersOf<uint64_t>(crowd.Tick().blocks(0).ids());
    EXPECT_NEAR(static_cast<double>(due.size()), 100, 30);
    EXPECT_TRUE(std::ranges::is_sorted(due));
    EXPECT_EQ(crowd.scene->stats().characters_solved, due.size());
    EXPECT_EQ(ResultOf(few.Tick(R"({"updates": [{"id": 7, "updatePeriod": 4}]})"), 7) != nullptr,
              std::ranges::binary_search(due, 7));
    total += due.size();
  }
  EXPECT_EQ(total, 400);
}

TEST(DetailTest, TheNearestObserverSetsTheLevelAndASetKeepsToNearOnes) {
  Troupe troupe(
      Dancer(R"({"sets": [{"maxLevel": 1}]})"),
      R"({"output": {"level": true, "diagnostics": true}, "levelOfDetail": {"observers": ["a", "b"],
                    "bands": [{"fromDistance": 10, "period": 2}, {"fromDistance": 20, "period": 6}]}})",
      1);
  // The level that it settles at, how often it updates in 12 ticks, and its set's weight.
  const auto settled = [&](const std::string& tick) {
    for (int i = 0; i < 7; ++i) troupe.Tick(tick);
    std::array<double, 3> seen = {};
    for (int i = 0; i < 12; ++i) {
      const v1::Frame frame = troupe.Tick();
      for (const v1::SessionResult& result : frame.sessions()) {
        seen = {static_cast<double>(result.level()), seen[1] + 1, result.sets(0).final_weight()};
      }
    }
    return seen;
  };
  const auto away = [](const char* name, double x) {
    return absl::StrCat(R"({"entities": {")", name, R"(": {"translation": {"x": )", x, "}}}}");
  };
  using testing::ElementsAre;
  EXPECT_THAT(settled("{}"), ElementsAre(0, 12, 1));
  EXPECT_THAT(settled(away("a", 50)), ElementsAre(2, 2, 0));
  EXPECT_THAT(settled(away("b", -15)), ElementsAre(1, 6, 1));
  EXPECT_THAT(settled(away("b", 20.5)), ElementsAre(1, 6, 1));
  EXPECT_THAT(settled(away("b", 21.5)), ElementsAre(2, 2, 0));
  EXPECT_THAT(settled(away("b", 20.5)), ElementsAre(2, 2, 0));
  EXPECT_THAT(settled(R"({"updates": [{"id": 1, "updatePeriod": 3}]})"), ElementsAre(2, 4, 0));
  EXPECT_THAT(settled(R"({"updates": [{"id": 1, "updatePeriod": 0, "level": 1}]})"),
              ElementsAre(1, 6, 1));
}

TEST(DetailTest, BadBandsAreRefusedByPath) {
  const auto scene = Scene::Create(FromJson<v1::Scene>(
      R"({"levelOfDetail": {"bands": [{"fromDistance": 9, "period": 65}, {"fromDistance": 9, "period": 2}]}})"));
  EXPECT_THAT(std::string(scene.status().message()),
              testing::AllOf(testing::HasSubstr("level_of_detail.bands[0].period"),
                             testing::HasSubstr("level_of_detail.bands[1].from_distance")));
}

}  // namespace
}  // namespace sinew::test

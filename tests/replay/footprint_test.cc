// A scene's figures for its memory, against malloc's and against each other.
#include <malloc.h>

#include <functional>

#include "absl/strings/str_cat.h"
#include "sinew/importers/imports.h"
#include "sinew/importers/mannequin.h"
#include "sinew/v1/saved_scene.pb.h"
#include "solvers/scene/scene_internals.h"
#include "tests/replay/fixture.h"
#include "tests/support/examples.h"
#include "tests/support/paths.h"

namespace sinew::test {
namespace footprint_test {

uint64_t HeapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

std::string Ids(uint64_t count) {
  std::string ids;
  for (uint64_t id = 1; id <= count; ++id)
    ids.append(reinterpret_cast<const char*>(&id), sizeof(id));
  return ids;
}

// Mannequins that are spawned by the first tick, and are then sent `shared` on every one.
struct Crowd {
  explicit Crowd(uint64_t count, const std::string& settings = "{}",
                 const std::string& rig_json = "{}", const std::string& shared = "{}")
      : description(FromJson<v1::Scene>(settings)) {
    v1::Rig& rig = (*description.mutable_rigs())["rig"] = Mannequin();
    rig.MergeFrom(
        FromJson<v1::Rig>(R"({"sets": [{"name": "ik", "solvers": [{"humanoid": {}}]}]})"));
    rig.MergeFrom(FromJson<v1::Rig>(rig_json));
    steady.add_blocks()->set_ids(Ids(count));
    *steady.mutable_blocks(0)->mutable_shared() = FromJson<v1::SessionUpdate>(shared);
    first = steady;
    first.mutable_blocks(0)->set_spawn("rig");
  }

  v1::Scene description;
  v1::Tick first;
  v1::Tick steady;
};

constexpr char kHitboxes[] = R"({"hitboxes": {"humanoid": {}}})";
constexpr char kStretched[] = R"({"pose": {"named": {"head": {"translation": {"y": 2}}}}})";

void AddTerrain(int side, v1::Ground& ground) {
  v1::Ground::HeightField& field = *ground.add_height_fields();
  field.set_columns(side);
  for (int i = 0; i < side * side; ++i) field.add_heights(static_cast<float>(i % 7));
}

std::vector<std::pair<std::string, Crowd>> KindsOfScene(uint64_t count) {
  std::vector<std::pair<std::string, Crowd>> kinds;
  const auto add = [&](const char* name, Crowd crowd) -> Crowd& {
    return kinds.emplace_back(name, std::move(crowd)).second;
  };
  add("one session", Crowd(1));
  add("blocks", Crowd(count, R"({"output": {"form": "BLOCKS"}})"));
  add("whole poses",
      Crowd(count, R"({"output": {"bones": "ALL", "world": ["head"]}})", "{}", kStretched));
  add("diagnostics", Crowd(count, R"({"output": {"diagnostics": true, "playing": true}})", "{}",
                           R"({"play": [{"state": "walk"}]})"));
  add("own outputs", Crowd(count, "{}", kHitboxes,
                           R"({"output": {"hitboxes": true, "skinning_matrices": true}})"));
  add("empty lanes", Crowd(count / 8, "{}", "{}", R"({"update_period": 64})"));
  add("guard", Crowd(count, "{}", R"({"guard": {}})", kStretched));
  Crowd& shooter = add("history", Crowd(count / 2, R"({"history": {"ticks": 8}})", kHitboxes));
  *shooter.steady.add_rays() = FromJson<v1::Ray>(
      R"({"origin": {"y": 1, "z": -5}, "direction": {"z": 1}, "show_hit": true})");
  AddTerrain(static_cast<int>(count / 4), *add("terrain", Crowd(1)).description.mutable_ground());
  Crowd& tiles = add("tiles", Crowd(1));
  for (int i = 0; i < std::min<int>(count, 100); ++i) {
    AddTerrain(3, *tiles.description.mutable_ground());
    tiles.description.mutable_ground()->mutable_height_fields(i)->set_name(absl::StrCat(i));
  }
  Crowd& props = add("entities", Crowd(1));
  for (uint64_t i = 0; i < 4 * count; ++i) {
    (*props.first.mutable_entities())[absl::StrCat("a prop that is number ", i)];
  }
  *props.steady.mutable_entities() = props.first.entities();
  v1::Rig& dancer = add("clips", Crowd(1)).description.mutable_rigs()->at("rig");
  for (uint64_t i = 0; i < count / 8; ++i) {
    *dancer.add_clips() = dancer.clips(1);
    dancer.mutable_clips()->rbegin()->set_name(absl::StrCat(i));
  }
  return kinds;
}

std::unique_ptr<Scene> Play(const Crowd& crowd, int ticks) {
  std::unique_ptr<Scene> scene = Required(Scene::Create(crowd.description));
  for (int i = 0; i < ticks; ++i) {
    EXPECT_EQ(Required(scene->Step(i == 0 ? crowd.first : crowd.steady))->problems_size(), 0);
  }
  return scene;
}

void ExpectNearTheHeap(const Scene& scene, uint64_t heap_before, const std::string& name) {
  const double ratio =
      static_cast<double>(scene.memory_bytes()) / static_cast<double>(HeapBytes() - heap_before);
  testing::Test::RecordProperty(name, absl::StrCat(ratio));
  EXPECT_GT(ratio, 0.8) << name;
  EXPECT_LT(ratio, 3) << name;
}

class HeapTest : public testing::Test {
 protected:
  void SetUp() override {
    const uint64_t before = HeapBytes();
    const std::vector<char> probe(1 << 20);
    if (HeapBytes() - before < probe.size()) GTEST_SKIP() << "this malloc gives no figures";
    for (const auto& [name, crowd] : KindsOfScene(16))
      Play(crowd, 2);  // What a process makes once.
  }
};

TEST_F(HeapTest, AScenesFigureIsNearMallocs) {
  for (const auto& [name, crowd] : KindsOfScene(800)) {
    const uint64_t before = HeapBytes();
    ExpectNearTheHeap(*Play(crowd, 10), before, name);
  }
}

TEST_F(HeapTest, WhatTheFigureGivesBackIsFreed) {
  const Crowd crowd(800, "{}", "{}", R"({"output": {"bones": "ALL", "skinning_matrices": true}})");
  v1::Tick leave;
  for (uint64_t id = 2; id <= 800; ++id) leave.add_despawn(id);
  const uint64_t before = HeapBytes();
  const std::unique_ptr<Scene> scene = Play(crowd, 2);
  const uint64_t full = scene->memory_bytes();
  Required(scene->Step(leave));
  EXPECT_LT(scene->memory_bytes(), full / 5);
  ExpectNearTheHeap(*scene, before, "emptied");
}

TEST_F(HeapTest, AReplacedRigIsFreed) {
  const Crowd crowd = KindsOfScene(800).back().second;
  v1::Tick replace;
  (*replace.mutable_rigs())["rig"] = Mannequin();
  const uint64_t before = HeapBytes();
  const std::unique_ptr<Scene> scene = Play(crowd, 1);
  Required(scene->Step(replace));
  ExpectNearTheHeap(*scene, before, "replaced");
}

void StepWithinForecast(Scene& scene, const v1::Tick& tick) {
  const uint64_t most = scene.memory_bytes() + scene.MostGrowth(tick);
  const v1::Frame& frame = *Required(scene.Step(tick));
  const uint64_t problems = frame.problems().SpaceUsedExcludingSelfLong();
  EXPECT_LE(scene.memory_bytes(), most + problems) << "tick " << frame.number();
}

void ExpectRestoredWithinForecast(const Scene& scene) {
  v1::SavedScene saved;
  ASSERT_TRUE(saved.ParseFromString(
      std::string(Required(SceneInternals::OpenSnapshot(Required(scene.Snapshot()))))));
  EXPECT_LE(Required(SceneInternals::Restore(saved))->memory_bytes(),
            SceneInternals::MostBytes(saved, {}));
}

void PlayWithinForecast(const v1::Scenario& scenario, uint64_t most_ticks) {
  const std::unique_ptr<Scene> scene = Required(StartScene(scenario));
  EXPECT_LE(scene->memory_bytes(), Scene::MostBytes(scenario.scene(), {}));
  ScenarioTicks ticks = Required(ScenarioTicks::Of(scenario));
  for (const v1::Tick* tick = ticks.Next(); tick != nullptr && scene->last_number() < most_ticks;
       tick = ticks.Next()) {
    StepWithinForecast(*scene, *tick);
  }
  ExpectRestoredWithinForecast(*scene);
}

TEST(FootprintTest, TheRecordingStaysWithinItsForecasts) { PlayWithinForecast(Everything(), 100); }

TEST(FootprintTest, SoDoesEveryExample) {
  int played = 0;
  for (const auto& file :
       ExampleScenarios(InCheckout(), kSanitized ? Demos::kLeftOut : Demos::kIncluded)) {
    SCOPED_TRACE(file);
    const v1::Scenario scenario = Required(ReadScenario(file)).scenario;
    PlayWithinForecast(scenario, 2);
    // Rigs that come with their sessions are foreseen, and not measured.
    v1::Scenario at_once = scenario;
    at_once.mutable_ticks(0)->mutable_rigs()->swap(*at_once.mutable_scene()->mutable_rigs());
    PlayWithinForecast(at_once, 1);
    ++played;
  }
  EXPECT_GE(played, 9);
}

TEST(FootprintTest, ASteadyTickAddsNothingOnceTheHistoryIsFull) {
  for (const auto& [name, crowd] : KindsOfScene(40)) {
    SCOPED_TRACE(name);
    const std::unique_ptr<Scene> scene = Required(Scene::Create(crowd.description));
    StepWithinForecast(*scene, crowd.first);
    for (int i = 1; i < 9; ++i) StepWithinForecast(*scene, crowd.steady);
    EXPECT_EQ(scene->MostGrowth(crowd.steady), 0);
    ExpectRestoredWithinForecast(*scene);
  }
}

TEST(FootprintTest, AForecastIsNotFarAboveWhatComes) {
  const Crowd crowd(500, R"({"output": {"form": "BLOCKS"}})");
  const std::unique_ptr<Scene> scene = Play(crowd, 0);
  const uint64_t empty = scene->memory_bytes();
  const uint64_t most = scene->MostGrowth(crowd.first);
  EXPECT_LT(Scene::MostBytes(crowd.description, {}), 2 * empty);
  Required(scene->Step(crowd.first));
  EXPECT_LT(most, 1.2 * static_cast<double>(scene->memory_bytes() - empty));
}

TEST(FootprintTest, EveryWayToGrowIsForeseen) {
  Crowd crowd(48, R"({"history": {"ticks": 2}, "output": {"hitboxes": true}})", kHitboxes);
  (*crowd.description.mutable_rigs())["dot"] =
      FromJson<v1::Rig>(R"({"bones": [{"name": "head"}]})");
  crowd.first.mutable_blocks(0)->set_spawn("dot");
  const auto to_all = [&](const std::string& update) {
    return Crowd(48, "{}", "{}", update).steady;
  };
  v1::Tick replace;
  (*replace.mutable_rigs())["dot"] = crowd.description.rigs().at("rig");
  v1::Tick ground;
  AddTerrain(20, *ground.mutable_ground());
  v1::Tick periods = crowd.steady;
  for (uint32_t period = 1; period <= 48; ++period) {
    periods.mutable_blocks(0)->mutable_update_periods()->append(
        reinterpret_cast<const char*>(&period), sizeof(period));
  }
  const std::unique_ptr<Scene> resting = Play(crowd, 1);
  Required(resting->Step(to_all(R"({"update_period": 7})")));
  v1::Tick restore = crowd.steady;
  restore.mutable_blocks(0)->mutable_shared()->set_restore(StateOf(*resting, 1));

  for (const v1::Tick& tick :
       {replace, ground, periods, restore, to_all(R"({"rig": "rig"})"),
        to_all(R"({"update_period": 9})"),
        to_all(R"({"rig": "rig", "output": {"bones": "ALL", "world": ["head"], "state": true}})"),
        FromJson<v1::Tick>(R"({"entities": {"e": {}}, "vectors": {"v": {"x": 1}}})"),
        FromJson<v1::Tick>(R"({"rays": [{"direction": {"x": 1}, "show_sessions": [1, 2]}]})")}) {
    SCOPED_TRACE(tick.ShortDebugString().substr(0, 100));
    const std::unique_ptr<Scene> scene = Play(crowd, 4);
    const uint64_t before = scene->memory_bytes();
    StepWithinForecast(*scene, tick);
    EXPECT_GT(scene->memory_bytes(), before);
    for (int i = 0; i < 3; ++i) StepWithinForecast(*scene, {});
  }
}

}  // namespace footprint_test
}  // namespace sinew::test

// A scene's figures for its memory, against malloc's and against each other.
#include <malloc.h>

#include "absl/strings/str_cat.h"
#include "sinew/importers/imports.h"
#include "sinew/importers/mannequin.h"
#include "tests/replay/fixture.h"
#include "tests/support/examples.h"
#include "tests/support/paths.h"
#include "tests/support/recording_host.h"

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

// Runs a scene under a host, and holds the scene to what it asked for.
class HostedRun {
 public:
  explicit HostedRun(const v1::Scene& description)
      : scene_(Required(Scene::Create(description, {.host = &host}))) {
    EXPECT_LE(scene_->memory_bytes(), host.granted.held);
  }

  Scene& scene() { return *scene_; }

  void Step(const v1::Tick& tick) {
    host.granted = scene_->footprint();
    const v1::Frame& frame = *Required(scene_->Step(tick));
    const uint64_t problems = frame.problems().SpaceUsedExcludingSelfLong();
    EXPECT_LE(scene_->memory_bytes(), host.granted.held + problems) << "tick " << frame.number();
    EXPECT_LE(scene_->footprint().saved, host.granted.saved + problems) << frame.number();
  }

  void ExpectRestoredWithinItsAsking() const {
    const std::string snapshot = Required(scene_->Snapshot());
    EXPECT_LE(snapshot.size(), scene_->footprint().saved);
    RecordingHost other;
    const uint64_t held = Required(Scene::Restore(snapshot, {.host = &other}))->memory_bytes();
    EXPECT_LE(held, other.granted.held);
  }

  RecordingHost host;

 private:
  std::unique_ptr<Scene> scene_;
};

void PlayHosted(const v1::Scenario& scenario, uint64_t most_ticks) {
  HostedRun run(scenario.scene());
  ScenarioTicks ticks = Required(ScenarioTicks::Of(scenario));
  for (const v1::Tick* tick = ticks.Next();
       tick != nullptr && run.scene().last_number() < most_ticks; tick = ticks.Next()) {
    run.Step(*tick);
  }
  run.ExpectRestoredWithinItsAsking();
}

TEST(FootprintTest, TheRecordingAsksForAllThatItTakes) { PlayHosted(Everything(), 100); }

TEST(FootprintTest, SoDoesEveryExample) {
  int played = 0;
  for (const auto& file :
       ExampleScenarios(InCheckout(), kSanitized ? Demos::kLeftOut : Demos::kIncluded)) {
    SCOPED_TRACE(file);
    const v1::Scenario scenario = Required(ReadScenario(file)).scenario;
    PlayHosted(scenario, 2);
    v1::Scenario at_once = scenario;  // The rigs come with their sessions.
    at_once.mutable_ticks(0)->mutable_rigs()->swap(*at_once.mutable_scene()->mutable_rigs());
    PlayHosted(at_once, 1);
    ++played;
  }
  EXPECT_GE(played, 9);
}

TEST(FootprintTest, ASteadyTickAsksForNothing) {
  for (const auto& [name, crowd] : KindsOfScene(40)) {
    SCOPED_TRACE(name);
    HostedRun run(crowd.description);
    run.Step(crowd.first);
    run.Step(crowd.steady);
    run.host.most_held = 0;
    for (int i = 0; i < 9; ++i) run.Step(crowd.steady);
    run.ExpectRestoredWithinItsAsking();
  }
}

TEST(FootprintTest, WhatIsAskedForIsNotFarAboveWhatComes) {
  const Crowd crowd(500, R"({"output": {"form": "BLOCKS"}})");
  HostedRun run(crowd.description);
  run.Step(crowd.first);
  const auto held = static_cast<double>(run.scene().memory_bytes());
  EXPECT_LT(run.host.granted.held, 1.2 * held);

  RecordingHost other;
  Required(Scene::Restore(Required(run.scene().Snapshot()), {.host = &other}));
  EXPECT_LT(other.granted.held, 1.5 * held);
}

// Ticks that each make a scene of 48 grow in a way of its own.
struct Growths {
  Growths() {
    (*crowd.description.mutable_rigs())["dot"] =
        FromJson<v1::Rig>(R"({"bones": [{"name": "head"}]})");
    crowd.first.mutable_blocks(0)->set_spawn("dot");
    const auto to_all = [&](const std::string& update) {
      return Crowd(48, "{}", "{}", update).steady;
    };
    (*ticks.emplace_back().mutable_rigs())["dot"] = crowd.description.rigs().at("rig");
    AddTerrain(20, *ticks.emplace_back().mutable_ground());
    std::string& periods =
        *ticks.emplace_back(crowd.steady).mutable_blocks(0)->mutable_update_periods();
    for (uint32_t period = 1; period <= 48; ++period) {
      periods.append(reinterpret_cast<const char*>(&period), sizeof(period));
    }
    const std::unique_ptr<Scene> resting = Play(crowd, 1);
    Required(resting->Step(to_all(R"({"update_period": 7})")));
    ticks.emplace_back(crowd.steady)
        .mutable_blocks(0)
        ->mutable_shared()
        ->set_restore(StateOf(*resting, 1));
    for (const char* update :
         {R"({"rig": "rig"})", R"({"update_period": 9})",
          R"({"rig": "rig", "output": {"bones": "ALL", "world": ["head"], "state": true}})"}) {
      ticks.push_back(to_all(update));
    }
    for (const char* tick : {R"({"spawn": [{"id": 99, "rig": "rig"}]})",
                             R"({"entities": {"e": {}}, "vectors": {"v": {"x": 1}}})",
                             R"({"rays": [{"direction": {"x": 1}, "show_sessions": [1, 2]}]})"}) {
      ticks.push_back(FromJson<v1::Tick>(tick));
    }
  }

  Crowd crowd{48, R"({"history": {"ticks": 2}, "output": {"hitboxes": true}})", kHitboxes};
  std::vector<v1::Tick> ticks;
};

TEST(FootprintTest, EveryWayToGrowIsAskedForAndARefusalChangesNothing) {
  const Growths growths;
  for (const v1::Tick& tick : growths.ticks) {
    SCOPED_TRACE(tick.ShortDebugString().substr(0, 100));
    HostedRun run(growths.crowd.description);
    run.Step(growths.crowd.first);
    for (int i = 0; i < 3; ++i) run.Step(growths.crowd.steady);
    const uint64_t before = run.scene().memory_bytes();
    const std::string snapshot = Required(run.scene().Snapshot());

    run.host.most_held = before;
    EXPECT_TRUE(absl::IsResourceExhausted(run.scene().Step(tick).status()));
    EXPECT_TRUE(Required(run.scene().Snapshot()) == snapshot);

    run.host.most_held = UINT64_MAX;
    run.Step(tick);
    EXPECT_GT(run.scene().memory_bytes(), before);
    for (int i = 0; i < 3; ++i) run.Step({});
  }
}

TEST(FootprintTest, AnAnswerIsBorrowedBeforeItIsBuilt) {
  const Crowd crowd(200, "{}", kHitboxes);
  HostedRun run(crowd.description);
  run.Step(crowd.first);
  const auto output = FromJson<v1::Output>(R"({"bones": "ALL", "hitboxes": true})");
  const v1::Frame frame = Required(run.scene().Inspect(output, {}));
  ASSERT_EQ(frame.results_size(), 200);
  EXPECT_GE(run.host.borrowed, frame.SpaceUsedLong() + frame.ByteSizeLong());

  run.host.most_borrowed = 0;
  EXPECT_TRUE(absl::IsResourceExhausted(run.scene().Inspect(output, {}).status()));
}

TEST(FootprintTest, AHostCanStopATickHalfWay) {
  struct Impatient : SceneHost {
    void Pause() override {
      if (--patience == 0) Stop();
    }
    int patience = -1;
  } host;
  const Crowd crowd(800);
  const std::unique_ptr<Scene> scene = Required(Scene::Create(crowd.description, {.host = &host}));
  Required(scene->Step(crowd.first));
  host.patience = 3;
  EXPECT_TRUE(absl::IsCancelled(scene->Step(crowd.steady).status()));
  EXPECT_GT(host.patience, -3) << "it went on working";
}

}  // namespace footprint_test
}  // namespace sinew::test

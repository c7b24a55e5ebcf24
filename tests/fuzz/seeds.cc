#include "tests/fuzz/seeds.h"

#include <algorithm>
#include <filesystem>

#include "sinew/engine/scenario.h"
#include "sinew/importers/imports.h"
#include "sinew/recording/recording.h"
#include "solvers/scene/scene_internals.h"
#include "tests/fuzz/invariants.h"
#include "tests/replay/files.h"
#include "tests/support/examples.h"
#include "tests/support/paths.h"

namespace sinew::fuzz {
namespace {

using test::Required;

constexpr int kTicksInAStretch = 3;
constexpr size_t kMostTickBytes = 6000;

template <typename Items>
void KeepFirst(int count, Items& items) {
  while (items.size() > count) items.RemoveLast();
}

void ShortenKeys(v1::Clip::Keys& keys) {
  constexpr int kKeys = 3;
  if (keys.times_size() <= kKeys) return;
  KeepFirst(keys.values_size() / keys.times_size() * kKeys, *keys.mutable_values());
  KeepFirst(kKeys, *keys.mutable_times());
}

void ShortenClips(v1::Rig& rig) {
  const bool walks =
      std::ranges::any_of(rig.animator().states(), &v1::Animator::State::has_locomotion);
  for (v1::Clip& clip : *rig.mutable_clips()) {
    if (walks && clip.name() == "walk") continue;  // Or it would have no gait.
    KeepFirst(3, *clip.mutable_tracks());
    for (v1::Clip::Curve& curve : *clip.mutable_curves()) ShortenKeys(*curve.mutable_keys());
    for (v1::Clip::Track& track : *clip.mutable_tracks()) {
      if (track.has_rotation()) ShortenKeys(*track.mutable_rotation());
      if (track.has_translation()) ShortenKeys(*track.mutable_translation());
      if (track.has_scale()) ShortenKeys(*track.mutable_scale());
    }
  }
}

void Shrink(v1::Scene& scene) {
  for (auto& [name, rig] : *scene.mutable_rigs()) ShortenClips(rig);
  if (scene.history().ticks() > 2) scene.mutable_history()->set_ticks(2);
  if (!scene.has_ground()) return;
  for (v1::Ground::HeightField& field : *scene.mutable_ground()->mutable_height_fields()) {
    if (field.heights_size() <= 64) continue;
    field.set_columns(4);
    KeepFirst(16, *field.mutable_heights());
  }
}

// The first tick, which spawns, and then some from `from` on.
v1::Scenario StretchOf(const v1::Scenario& whole, int from) {
  v1::Scenario stretch;
  *stretch.mutable_scene() = whole.scene();
  for (int i = 0; i < std::min(whole.ticks_size(), from + kTicksInAStretch); ++i) {
    const v1::Tick& tick = whole.ticks(i);
    if (i > 0 && i < from) {
      stretch.mutable_ticks(0)->mutable_spawn()->MergeFrom(tick.spawn());
      continue;
    }
    v1::Tick& kept = *stretch.add_ticks();
    if (tick.ByteSizeLong() <= kMostTickBytes) kept = tick;
    kept.clear_repeat();
    for (v1::Ray& ray : *kept.mutable_rays())
      ray.set_tick(std::min<uint64_t>(ray.tick(), stretch.ticks_size() - 1));
  }
  return stretch;
}

// With only its first few sessions, which are most of a snapshot.
std::unique_ptr<Scene> Played(const v1::Scenario& scenario) {
  std::unique_ptr<Scene> scene =
      Required(Scene::Create(scenario.scene(), {.limits = {.sessions = 7}}));
  for (const v1::Tick& tick : scenario.ticks()) Required(scene->Step(tick));
  return scene;
}

// So that the reader of sessions' states is reached.
v1::Scenario WithRestoredSession(v1::Scenario scenario) {
  v1::Output output;
  output.set_state(true);
  const std::unique_ptr<Scene> scene = Played(scenario);
  const v1::Frame frame =
      Required(scene->Inspect(output, SceneInternals::FirstSessions(*scene, 1)));
  for (const v1::SessionResult& result : frame.sessions()) {
    v1::SessionUpdate& update = *scenario.add_ticks()->add_updates();
    update.set_id(result.id());
    update.set_restore(result.state());
  }
  return scenario;
}

}  // namespace

std::vector<v1::Scenario> SeedScenarios() {
  const std::filesystem::path source = InCheckout();
  std::vector<v1::Scenario> seeds;
  v1::Scenario everything =
      Required(ParseRecording(test::ReadBytes(source / "tests/replay/everything.rec"))).scenario;
  Shrink(*everything.mutable_scene());
  for (int from = 1; from < everything.ticks_size(); from += kTicksInAStretch) {
    seeds.push_back(StretchOf(everything, from));
  }

  for (const std::filesystem::path& path : test::ExampleScenarios(source, test::Demos::kLeftOut)) {
    v1::Scenario example = Required(ReadScenario(path)).scenario;
    Shrink(*example.mutable_scene());
    seeds.push_back(WithRestoredSession(StretchOf(example, 1)));
  }
  return seeds;
}

std::vector<v1::SavedScene> SeedSnapshots() {
  std::vector<v1::SavedScene> seeds;
  for (const v1::Scenario& scenario : SeedScenarios()) {
    const std::unique_ptr<Scene> scene = Played(scenario);
    const std::string snapshot = Required(scene->Snapshot());
    v1::SavedScene& saved = seeds.emplace_back();
    Require(saved.ParseFromString(std::string(Required(SceneInternals::OpenSnapshot(snapshot)))),
            "a snapshot parses");
    KeepFirst(1, *saved.mutable_last_frame()->mutable_problems());
    KeepFirst(2, *saved.mutable_last_frame()->mutable_sessions());
  }
  return seeds;
}

}  // namespace sinew::fuzz

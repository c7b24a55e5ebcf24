// Changes what snapshots hold, and seals them afresh. One is refused by cause, or makes a scene
// that steps.
#include "sinew/v1/saved_scene.pb.h"
#include "solvers/format/seal.h"
#include "solvers/scene/scene_internals.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/message_fuzzer.h"
#include "tests/fuzz/seeds.h"

namespace sinew::fuzz {
namespace {

// The rigs have a fuzzer of their own, and the last frame is only handed back.
Target::Message& ChooseContents(Target::Message& input, Mutator& mutator) {
  auto& saved = static_cast<v1::SavedScene&>(input);
  const auto any_of = [&](auto& items) -> Target::Message& {
    return items.empty() ? input : items[static_cast<int>(mutator.Below(items.size()))];
  };
  const size_t choice = mutator.Below(10);
  if (choice < 5) return any_of(*saved.mutable_sessions());
  if (choice < 7 && saved.has_history()) return *saved.mutable_history();
  if (choice == 7)
    return any_of(mutator.Below(2) == 0 ? *saved.mutable_entities()
                                        : *saved.mutable_followed_points());
  return input;
}

// It looks at the history too, if there is one.
v1::Tick TickWithRays(const Scene& scene) {
  v1::Tick tick;
  for (const uint64_t id : SceneInternals::FirstSessions(scene, 2)) {
    v1::Ray& ray = *tick.add_rays();
    ray.mutable_origin()->set_y(9);
    ray.mutable_direction()->set_y(-1);
    ray.set_radius(1);
    ray.set_blocked_by_ground(true);
    ray.add_show_sessions(id);
    ray.set_tick(scene.last_number() + 1 - tick.rays_size());
    ray.set_fraction(0.5);
  }
  return tick;
}

void CheckSnapshot(const Target::Message& input) {
  std::string snapshot = SortedBytes(input);
  Seal(kSnapshotFormat, snapshot);
  CheckedScene restored;
  if (!restored.Restore(snapshot)) return;
  restored.CheckInspection();
  Require(restored.Step(TickWithRays(restored.scene())) != nullptr, "a restored scene steps");
  restored.CheckSuccessor({});
}

}  // namespace

Target TheTarget() {
  return {v1::SavedScene::default_instance(), BoxedSeeds<SeedSnapshots>, ChooseContents,
          CheckSnapshot};
}

}  // namespace sinew::fuzz

#include "tests/fuzz/invariants.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>

#include "solvers/format/seal.h"
#include "solvers/scene/input/input_column.h"
#include "solvers/scene/saving/snapshot.h"
#include "solvers/scene/scene_internals.h"

namespace sinew::fuzz {
namespace {

constexpr int kMostTicks = 6;

template <typename Number>
bool ColumnIsFinite(std::string_view bytes) {
  for (size_t i = 0; i < bytes.size() / sizeof(Number); ++i) {
    if (!std::isfinite(ItemAt<Number>(bytes, i))) return false;
  }
  return true;
}

void CheckFrame(const v1::Frame& frame) {
  Require(AllNumbersAreFinite(frame), "a frame's numbers are finite");
  for (const v1::ResultBlock& block : frame.blocks()) {
    const std::array<std::string_view, 8> floats = {
        block.rotation_format() == v1::FLOAT32 ? std::string_view(block.rotations()) : "",
        block.translations(),
        block.scales(),
        block.world_rotations(),
        block.world_scales(),
        block.skinning_matrices(),
        block.playing().seconds(),
        block.playing().weights()};
    Require(std::ranges::all_of(floats, ColumnIsFinite<float>) &&
                ColumnIsFinite<double>(block.world_positions()) &&
                ColumnIsFinite<double>(block.root_positions()),
            "a frame's columns are finite");
  }
}

}  // namespace

void Require(bool holds, const char* rule) {
  if (holds) return;
  std::cerr << "broken: " << rule << '\n';
  std::abort();
}

bool Accepted(const absl::Status& status) {
  if (status.ok()) return true;
  const std::string text(status.message());
  const size_t code_end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-");
  Require(code_end > 0 && code_end == text.find(": "), "a refusal starts with a code");
  Require(text.find('\x1B') == std::string::npos, "a user's text stays text");
  return false;
}

const v1::Frame* CheckedStep(Scene& scene, const v1::Tick& tick) {
  const uint64_t number = scene.last_number();
  const uint64_t most = scene.memory_bytes() + scene.MostGrowth(tick);
  const absl::StatusOr<const v1::Frame*> frame = scene.Step(tick);
  if (!Accepted(frame.status())) {
    Require(scene.last_number() == number, "a refused tick takes no number");
    return nullptr;
  }
  if (scene.stats().repeated)
    return *frame;  // It may be a snapshot's own, which can hold any bytes.
  CheckFrame(**frame);
  Require(scene.memory_bytes() <= most + (*frame)->problems().SpaceUsedExcludingSelfLong(),
          "memory grows within MostGrowth");
  return *frame;
}

void CheckInspection(const Scene& scene) {
  v1::Output output;
  output.set_bones(v1::Output::ALL);
  output.set_diagnostics(true);
  output.set_playing(true);
  output.set_skinning_matrices(true);
  output.set_hitboxes(true);
  const std::vector<uint64_t> ids = SceneInternals::FirstSessions(scene, 3);
  const absl::StatusOr<v1::Frame> frame = scene.Inspect(output, ids);
  Require(frame.ok(), "a scene can be inspected");
  CheckFrame(*frame);
  Require(AllNumbersAreFinite(*SceneInternals::DescribeInputs(scene, ids)),
          "a session's inputs are finite");
}

void CheckSuccessor(Scene& scene, const v1::Tick& tick) {
  const absl::StatusOr<std::string> snapshot = scene.Snapshot();
  Require(snapshot.ok(), "a scene can be saved");
  const absl::StatusOr<std::unique_ptr<Scene>> successor =
      Scene::Restore(*snapshot, {.limits = kFuzzLimits});
  if (!successor.ok()) std::cerr << successor.status() << '\n';
  Require(successor.ok(), "a scene's own snapshot is restored");
  const v1::Frame* own = CheckedStep(scene, tick);
  const v1::Frame* other = CheckedStep(**successor, tick);
  Require(own == nullptr ? other == nullptr
                         : other != nullptr && SortedBytes(*own) == SortedBytes(*other),
          "a restored scene gives the same frame");
}

void CheckScenario(const v1::Scenario& scenario) {
  const uint64_t most = Scene::MostBytes(scenario.scene(), kFuzzLimits);
  const absl::StatusOr<std::unique_ptr<Scene>> made =
      Scene::Create(scenario.scene(), {.limits = kFuzzLimits});
  if (!Accepted(made.status())) return;
  Scene& scene = **made;
  Require(scene.memory_bytes() <= most, "a new scene is within MostBytes");
  const int count = std::min(scenario.ticks_size(), kMostTicks);
  if (count == 0) return;
  for (int i = 0; i + 1 < count; ++i) CheckedStep(scene, scenario.ticks(i));
  CheckSuccessor(scene, scenario.ticks(count - 1));
  CheckInspection(scene);
}

}  // namespace sinew::fuzz

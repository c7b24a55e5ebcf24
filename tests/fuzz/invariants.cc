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

bool CheckedScene::Create(const v1::Scene& description) {
  return Adopt(Scene::Create(description, {.limits = kFuzzLimits, .host = &host_}));
}

bool CheckedScene::Restore(std::string_view snapshot) {
  return Adopt(Scene::Restore(snapshot, {.limits = kFuzzLimits, .host = &host_}));
}

bool CheckedScene::Adopt(absl::StatusOr<std::unique_ptr<Scene>> made) {
  if (!Accepted(made.status())) return false;
  scene_ = *std::move(made);
  Require(scene_->memory_bytes() <= host_.granted.held, "a new scene has asked for its memory");
  return true;
}

const v1::Frame* CheckedScene::Step(const v1::Tick& tick) {
  const uint64_t number = scene_->last_number();
  host_.granted = scene_->footprint();
  const absl::StatusOr<const v1::Frame*> frame = scene_->Step(tick);
  if (!Accepted(frame.status())) {
    Require(scene_->last_number() == number, "a refused tick takes no number");
    return nullptr;
  }
  if (scene_->stats().repeated) return *frame;  // A snapshot's own can hold any bytes.
  CheckFrame(**frame);
  Require(scene_->memory_bytes() <=
              host_.granted.held + (*frame)->problems().SpaceUsedExcludingSelfLong(),
          "a tick has asked for its memory");
  return *frame;
}

void CheckedScene::CheckInspection() const {
  const Scene& scene = *scene_;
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
  v1::Output lean;
  lean.set_bones(v1::Output::MOVING);
  lean.set_form(v1::Output::BLOCKS);
  lean.set_rotation_format(v1::SMALLEST_THREE_48);
  Require(scene.Inspect(lean, ids).ok(), "a scene can be inspected in lean frames");
  Require(AllNumbersAreFinite(*SceneInternals::DescribeInputs(scene, ids)),
          "a session's inputs are finite");
}

void CheckedScene::CheckSuccessor(const v1::Tick& tick) {
  const absl::StatusOr<std::string> snapshot = scene_->Snapshot();
  Require(snapshot.ok(), "a scene can be saved");
  Require(snapshot->size() <= scene_->footprint().saved, "a snapshot is within its footprint");
  CheckedScene successor;
  Require(successor.Restore(*snapshot), "a scene's own snapshot is restored");
  const v1::Frame* own = Step(tick);
  const v1::Frame* other = successor.Step(tick);
  Require(own == nullptr ? other == nullptr
                         : other != nullptr && SortedBytes(*own) == SortedBytes(*other),
          "a restored scene gives the same frame");
}

void CheckScenario(const v1::Scenario& scenario) {
  CheckedScene scene;
  const int count = std::min(scenario.ticks_size(), kMostTicks);
  if (!scene.Create(scenario.scene()) || count == 0) return;
  for (int i = 0; i + 1 < count; ++i) scene.Step(scenario.ticks(i));
  scene.CheckSuccessor(scenario.ticks(count - 1));
  scene.CheckInspection();
}

}  // namespace sinew::fuzz

#include "tools/viewer/tab_scenes.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "sinew/engine/scenario.h"
#include "solvers/scene/scene_internals.h"
#include "solvers/scene/watch.h"

namespace sinew::viewer {
namespace {

constexpr size_t kMostTabs = 8;
constexpr uint64_t kMostTicksAtOnce = 100'000;
constexpr int kMostProblems = 50;
constexpr uint32_t kMostSessionsInFull = 256;
// A scene with more is a crowd.
constexpr uint32_t kSessionsInFullOfACrowd = 8;
constexpr size_t kMostSessionsOfACrowd = 4096;

v1::Output CrowdOutput(const v1::Scene& scene) {
  std::set<std::string> tops;
  for (const auto& [name, rig] : scene.rigs()) {
    for (const v1::Bone& bone : rig.bones()) {
      if (bone.parent().empty()) tops.insert(bone.name());
    }
  }
  v1::Output output;
  output.set_form(v1::Output::BLOCKS);
  output.set_bones(v1::Output::ALL);
  output.set_rotation_format(v1::SMALLEST_THREE_32);
  output.set_level(true);
  output.mutable_world()->Add(tops.begin(), tops.end());
  return output;
}

}  // namespace

v1::WatchRequest PageWatchRequest(const std::string& scene_id) {
  v1::WatchRequest request;
  request.set_id(scene_id);
  request.set_inputs(true);
  request.set_max_sessions(kMostSessionsInFull);
  v1::Output& output = *request.mutable_output();
  output.set_bones(v1::Output::ALL);
  output.set_diagnostics(true);
  output.set_shapes(true);
  output.set_playing(true);
  output.set_level(true);
  output.set_hitboxes(true);
  return request;
}

absl::StatusOr<TabScenes::Tab*> TabScenes::TabFor(const std::string& tab,
                                                  const v1::Scenario& scenario) {
  auto found = std::ranges::find(tabs_, tab, &Tab::id);
  if (scenario.has_scene() || !SnapshotOf(scenario).empty()) {
    auto scene = StartScene(scenario, {.types = &types_});
    if (!scene.ok()) return scene.status();
    if (found == tabs_.end()) found = tabs_.insert(found, {tab});
    found->scene = *std::move(scene);
  }
  if (found == tabs_.end()) {
    return absl::NotFoundError("unknown-scene: this tab's scene is gone; starting it again");
  }
  tabs_.splice(tabs_.begin(), tabs_, found);
  if (tabs_.size() > kMostTabs) tabs_.pop_back();
  return &*found;
}

absl::StatusOr<v1::WatchResponse> TabScenes::Play(const std::string& tab,
                                                  const v1::Scenario& scenario) {
  if (CountTicks(scenario) > kMostTicksAtOnce) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "limit-exceeded: the viewer goes to no tick past %d; scrub back", kMostTicksAtOnce));
  }
  const std::lock_guard lock(mutex_);
  const absl::StatusOr<Tab*> found = TabFor(tab, scenario);
  if (!found.ok()) return found.status();
  Scene& scene = *(*found)->scene;

  bool rigs_changed = scenario.has_scene() || !SnapshotOf(scenario).empty();
  google::protobuf::RepeatedPtrField<v1::Problem> problems;
  google::protobuf::RepeatedPtrField<v1::Ray> rays;
  google::protobuf::RepeatedPtrField<v1::RayResult> hits;
  absl::Status played = ForEachTick(scenario, [&](const v1::Tick& tick) {
    const absl::StatusOr<const v1::Frame*> frame = scene.Step(tick);
    if (!frame.ok()) return frame.status();
    rigs_changed |= !tick.rigs().empty();
    rays = tick.rays();
    hits = (*frame)->rays();
    for (const v1::Problem& problem : (*frame)->problems()) {
      if (problems.size() < kMostProblems) *problems.Add() = problem;
    }
    return absl::OkStatus();
  });
  if (!played.ok()) return played;

  v1::WatchRequest request = PageWatchRequest("");
  if (scene.session_count() > kMostSessionsInFull)
    request.set_max_sessions(kSessionsInFullOfACrowd);
  absl::StatusOr<v1::WatchResponse> seen = WatchScene(scene, request, rigs_changed);
  if (!seen.ok()) return seen;
  if (rigs_changed) (*found)->crowd_output = CrowdOutput(seen->scene());
  seen->mutable_frame()->mutable_problems()->Swap(&problems);
  seen->mutable_frame()->mutable_rays()->Swap(&hits);
  seen->mutable_inputs()->mutable_rays()->Swap(&rays);
  return seen;
}

absl::StatusOr<v1::Frame> TabScenes::Crowd(const std::string& tab) {
  const std::lock_guard lock(mutex_);
  const absl::StatusOr<Tab*> found = TabFor(tab, {});
  if (!found.ok()) return found.status();
  const Scene& scene = *(*found)->scene;
  if (scene.session_count() <= kMostSessionsInFull) return v1::Frame();
  const std::vector<uint64_t> ids = SceneInternals::FirstSessions(scene, kMostSessionsOfACrowd);
  return scene.Inspect((*found)->crowd_output, std::span(ids).subspan(kSessionsInFullOfACrowd));
}

}  // namespace sinew::viewer

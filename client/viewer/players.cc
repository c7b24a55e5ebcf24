#include "client/viewer/players.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "solvers/scene/look.h"
#include "solvers/scene/scenario.h"

namespace sinew::viewer {
namespace {

constexpr size_t kMostPlayers = 8;
constexpr uint64_t kMostTicksAtOnce = 100'000;
constexpr int kMostProblems = 50;
constexpr uint32_t kMostSessionsDrawn = 256;

}  // namespace

v1::WatchRequest PageWatchRequest(const std::string& scene_id) {
  v1::WatchRequest request;
  request.set_id(scene_id);
  request.set_inputs(true);
  request.set_max_sessions(kMostSessionsDrawn);
  v1::Output& output = *request.mutable_output();
  output.set_bones(v1::Output::ALL);
  output.set_diagnostics(true);
  output.set_shapes(true);
  return request;
}

absl::StatusOr<Scene*> Players::SceneFor(const std::string& player, const v1::Scenario& scenario) {
  auto found = std::ranges::find(players_, player, &Player::id);
  if (scenario.has_scene()) {
    auto scene = Scene::Create(scenario.scene(), {.types = &types_});
    if (!scene.ok()) return scene.status();
    if (found == players_.end()) found = players_.insert(found, {player});
    found->scene = *std::move(scene);
  }
  if (found == players_.end()) {
    return absl::NotFoundError("unknown-scene: this tab's scene is gone; starting it again");
  }
  players_.splice(players_.begin(), players_, found);
  if (players_.size() > kMostPlayers) players_.pop_back();
  return found->scene.get();
}

absl::StatusOr<v1::WatchResponse> Players::Play(const std::string& player,
                                                const v1::Scenario& scenario) {
  if (CountTicks(scenario) > kMostTicksAtOnce) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "limit-exceeded: the viewer goes to no tick past %d; scrub back", kMostTicksAtOnce));
  }
  const std::lock_guard lock(mutex_);
  const absl::StatusOr<Scene*> scene = SceneFor(player, scenario);
  if (!scene.ok()) return scene.status();

  bool rigs_changed = scenario.has_scene();
  google::protobuf::RepeatedPtrField<v1::Problem> problems;
  absl::Status played = ForEachTick(scenario, [&](const v1::Tick& tick) {
    const absl::StatusOr<const v1::Frame*> frame = (*scene)->Step(tick);
    if (!frame.ok()) return frame.status();
    rigs_changed |= !tick.rigs().empty();
    for (const v1::Problem& problem : (*frame)->problems()) {
      if (problems.size() < kMostProblems) *problems.Add() = problem;
    }
    return absl::OkStatus();
  });
  if (!played.ok()) return played;

  absl::StatusOr<v1::WatchResponse> seen = LookAtScene(**scene, PageWatchRequest(""), rigs_changed);
  if (seen.ok()) seen->mutable_frame()->mutable_problems()->Swap(&problems);
  return seen;
}

}  // namespace sinew::viewer

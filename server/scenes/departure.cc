#include "server/scenes/departure.h"

#include <future>
#include <thread>
#include <utility>
#include <vector>

#include "server/monitoring/log.h"
#include "server/transport/status.h"

namespace sinew {
namespace {

using std::chrono::milliseconds;

Handover::Key KeyInStore(const HostedScene& scene) { return {scene.quota().tenant(), scene.id()}; }

milliseconds LeaseLeftOf(HostedScene& scene) {
  if (scene.HasWriter()) scene.Renew();
  return std::chrono::ceil<milliseconds>(scene.LeaseLeft());
}

}  // namespace

void Departure::Announce() {
  if (handover_ == nullptr) return;
  for (const ScenePointer& scene : table_.All()) {
    absl::StatusOr<Handover::Entry> entry = Announce(*scene, LeaseLeftOf(*scene));
    if (entry.ok()) announced_[scene] = *std::move(entry);
  }
}

absl::StatusOr<Handover::Entry> Departure::Announce(const HostedScene& scene,
                                                    milliseconds lease_left) const {
  // If this server dies, calls for the scene are told that it is moving for no longer than this.
  const milliseconds lifetime = runtime_.options.drain_grace + std::chrono::seconds(5);
  return handover_->Announce(KeyInStore(scene), scene.lineage(), lease_left, lifetime);
}

uint64_t Departure::Complete(milliseconds time) {
  constexpr int kTries = 3;
  constexpr milliseconds kBetweenTries(500);
  const SteadyClock::time_point deadline = SteadyClock::now() + time;
  std::map<ScenePointer, absl::Status> left;
  for (const ScenePointer& scene : table_.Close()) {
    // With no store, a server cannot tell whether a writer that has a claim has moved its scene.
    const bool rebuilt =
        handover_ == nullptr && (scene->was_taken_away() || !scene->identity().empty());
    if (!rebuilt && LeaseLeftOf(*scene) > milliseconds::zero())
      left[scene] = absl::UnavailableError("there is no store");
    scene->Shut(ServerStopping(), /*keep_contents=*/true);
  }

  bool in_time = true;
  for (int tries = 0; handover_ != nullptr && in_time && !left.empty() && tries < kTries; ++tries) {
    if (tries > 0) std::this_thread::sleep_for(kBetweenTries);
    handover_->Retry();
    std::vector<std::pair<ScenePointer, std::future<absl::Status>>> leaving;
    for (const auto& [scene, failure] : left) {
      const auto outcome = std::make_shared<std::promise<absl::Status>>();
      leaving.emplace_back(scene, outcome->get_future());
      scene->Dispatch(
          WorkQueue::For(&scene->quota(), WorkerClass::kHeavy),
          [this, outcome, &entry = announced_[scene], lease_left = LeaseLeftOf(*scene)](
              HostedScene& shut) { outcome->set_value(Leave(shut, entry, lease_left)); });
    }
    for (auto& [scene, outcome] : leaving) {
      const bool ready = outcome.wait_until(deadline) == std::future_status::ready;
      in_time = in_time && ready;
      left[scene] = ready ? outcome.get() : absl::DeadlineExceededError("the grace ran out");
      if (left[scene].ok()) left.erase(scene);
    }
  }

  for (const auto& [scene, failure] : left) {
    scene->Shut(ServerStopping());
    runtime_.metrics.scenes_lost.Increment();
    Log(LogLevel::kLoss, "lost",
        {{"scene", scene->id()},
         {"tenant", scene->quota().tenant()},
         {"text", std::string(failure.message())}});
  }
  if (handover_ == nullptr || !in_time) return left.size();
  // The entries that are still LEAVING are of scenes that have ended, or are lost.
  for (const auto& [scene, entry] : announced_) {
    if (!entry.bytes.empty()) handover_->Withdraw(KeyInStore(*scene), entry).IgnoreError();
  }
  handover_->Flush().IgnoreError();
  return left.size();
}

absl::Status Departure::Leave(HostedScene& scene, Handover::Entry& announced,
                              milliseconds lease_left) const {
  if (scene.closed() || scene.was_taken_away() || WasDeleted(scene.CheckOpen()))
    return absl::OkStatus();
  const Handover::Key key = KeyInStore(scene);
  if (announced.bytes.empty()) {
    absl::StatusOr<Handover::Entry> entry = Announce(scene, lease_left);
    if (!entry.ok()) return entry.status();
    announced = *std::move(entry);
    if (announced.bytes.empty())
      Log(LogLevel::kWarning, "displaced", {{"scene", key.id}, {"tenant", key.tenant}});
  }
  absl::StatusOr<bool> ours = announced.bytes.empty() ? false : handover_->IsStill(key, announced);
  if (ours.value_or(false)) {
    const auto saved = scene.Save();
    ours = saved.ok()
               ? handover_->Leave(key, announced, scene.lineage(), saved->message, lease_left)
               : saved.status();
  }
  if (!ours.ok()) return ours.status();
  if (*ours) {
    runtime_.metrics.scenes_stored.Increment();
    Log(LogLevel::kInfo, "stored", {{"scene", key.id}, {"tenant", key.tenant}});
  }
  announced = {};
  scene.Close();
  return absl::OkStatus();
}

}  // namespace sinew

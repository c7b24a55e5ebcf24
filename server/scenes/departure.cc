#include "server/scenes/departure.h"

#include <future>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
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

bool LackedMemory(const absl::Status& status) {
  return absl::StartsWith(status.message(), "limit-exceeded");
}

}  // namespace

Departure::Leaving& Departure::RecordOf(const ScenePointer& scene) {
  Leaving& leaving = scenes_[scene];
  leaving.scene = scene;
  return leaving;
}

void Departure::Announce() {
  if (handover_ == nullptr) return;
  for (const ScenePointer& scene : table_.All()) {
    HoldPlace(RecordOf(scene), LeaseLeftOf(*scene)).IgnoreError();  // It is tried again at the end.
  }
}

void Departure::NoteMoves() {
  for (const ScenePointer& scene : table_.All()) RecordOf(scene).taken_away = scene->WasTakenAway();
}

uint64_t Departure::Complete(milliseconds time) {
  const SteadyClock::time_point deadline = SteadyClock::now() + time;
  std::vector<Leaving*> left;
  for (const ScenePointer& scene : table_.Close()) {
    Leaving& leaving = RecordOf(scene);
    // With no store, a server cannot tell whether a writer that has a claim has moved its scene.
    const bool rebuilt = leaving.taken_away || (handover_ == nullptr && !scene->identity().empty());
    if (!rebuilt && LeaseLeftOf(*scene) > milliseconds::zero()) {
      leaving.outcome =
          absl::UnavailableError(handover_ == nullptr ? "there is no store" : "the grace ran out");
      left.push_back(&leaving);
    }
    scene->Shut(ServerStopping(), /*keep_contents=*/true);
  }

  absl::Status flushed;
  if (handover_ != nullptr) {
    StoreAll(left, deadline);
    // The entries that are still LEAVING are of scenes that have ended, have moved, or are lost.
    for (const auto& [scene, leaving] : scenes_) {
      if (leaving.token != 0) handover_->Withdraw(KeyInStore(*scene), leaving.token).IgnoreError();
    }
    handover_->Retry();
    flushed = handover_->Flush();
  }
  for (Leaving* leaving : left) {
    leaving->scene->Shut(ServerStopping());
    leaving->outcome.Update(flushed);
    if (!leaving->outcome.ok()) ReportLoss(*leaving->scene, leaving->outcome.message());
  }
  return lost_;
}

// In rounds. A scene that lacks the memory for its snapshot waits for others to free theirs, and
// one at a time goes past the limit, so that a server which is full to the brim gets there too.
void Departure::StoreAll(std::vector<Leaving*> left, SteadyClock::time_point deadline) {
  constexpr int kTries = 3;
  constexpr milliseconds kRound(500);
  const Leaving* past_limit = nullptr;
  handover_->Retry();
  while (!left.empty() && SteadyClock::now() < deadline) {
    for (Leaving* leaving : left) {
      if (leaving->attempt.valid()) continue;
      if (past_limit == nullptr && LackedMemory(leaving->outcome)) past_limit = leaving;
      StartAttempt(*leaving, /*refusable=*/leaving != past_limit);
    }
    const SteadyClock::time_point end = std::min(deadline, SteadyClock::now() + kRound);
    bool failed = false;
    for (Leaving* leaving : left) {
      if (leaving->attempt.wait_until(end) != std::future_status::ready) continue;
      leaving->outcome = leaving->attempt.get();
      const bool was_past_limit = leaving == past_limit;
      if (was_past_limit) past_limit = nullptr;
      if (leaving->outcome.ok() || (LackedMemory(leaving->outcome) && !was_past_limit)) continue;
      failed = ++leaving->failures < kTries || failed;
    }
    std::erase_if(
        left, [](const Leaving* each) { return each->outcome.ok() || each->failures == kTries; });
    if (!failed) continue;
    std::this_thread::sleep_until(end);
    handover_->Retry();
  }
}

void Departure::StartAttempt(Leaving& leaving, bool refusable) {
  const auto outcome = std::make_shared<std::promise<absl::Status>>();
  leaving.attempt = outcome->get_future();
  HostedScene& scene = *leaving.scene;
  scene.Dispatch(WorkQueue::For(&scene.quota(), WorkerClass::kHeavy),
                 [this, &leaving, outcome, refusable, lease_left = LeaseLeftOf(scene)](
                     HostedScene&) { outcome->set_value(Leave(leaving, lease_left, refusable)); });
}

absl::Status Departure::Leave(Leaving& leaving, milliseconds lease_left, bool refusable) {
  HostedScene& scene = *leaving.scene;
  if (scene.closed() || WasDeleted(scene.CheckOpen())) return absl::OkStatus();
  const Handover::Key key = KeyInStore(scene);
  const absl::StatusOr<bool> ours = HoldPlace(leaving, lease_left);
  if (!ours.ok()) return ours.status();
  if (*ours) {
    const auto saved = scene.Save(refusable);
    if (!saved.ok()) return saved.status();
    const absl::StatusOr<bool> stored =
        handover_->Leave(key, leaving.token, scene.lineage(), saved->message, lease_left);
    if (!stored.ok()) return stored.status();
    leaving.token = 0;
    if (*stored) {
      runtime_.metrics.scenes_stored.Increment();
      Log(LogLevel::kInfo, "stored", {{"scene", key.id}, {"tenant", key.tenant}});
    }
  }
  scene.Close();
  return absl::OkStatus();
}

absl::StatusOr<bool> Departure::HoldPlace(Leaving& leaving, milliseconds lease_left) {
  const HostedScene& scene = *leaving.scene;
  const Handover::Key key = KeyInStore(scene);
  const absl::StatusOr<bool> stale = handover_->IsStale(key, scene.lineage());
  if (!stale.ok()) return stale.status();
  if (*stale) return false;
  if (leaving.token != 0) {
    const absl::StatusOr<Handover::Standing> standing = handover_->StandingOf(key, leaving.token);
    if (!standing.ok()) return standing.status();
    if (*standing != Handover::Standing::kForgotten) return *standing == Handover::Standing::kOurs;
  }
  // If this server dies, calls for the scene are told that it is moving for no longer than this.
  const milliseconds lifetime = runtime_.options.drain_grace + std::chrono::seconds(5);
  const absl::StatusOr<Handover::Announced> announced =
      handover_->Announce(key, scene.lineage(), lease_left, lifetime);
  if (!announced.ok()) return announced.status();
  leaving.token = announced->token;
  constexpr char kClash[] =
      "another server has drained a scene of this id, and the store keeps one";
  if (announced->clashed && announced->token == 0) return absl::AlreadyExistsError(kClash);
  if (announced->clashed) ReportLoss(scene, kClash);
  if (announced->token == 0) {
    Log(LogLevel::kWarning, "displaced", {{"scene", key.id}, {"tenant", key.tenant}});
  }
  return announced->token != 0;
}

void Departure::ReportLoss(const HostedScene& scene, absl::string_view why) {
  ++lost_;
  runtime_.metrics.scenes_lost.Increment();
  Log(LogLevel::kLoss, "lost",
      {{"scene", scene.id()}, {"tenant", scene.quota().tenant()}, {"text", std::string(why)}});
}

}  // namespace sinew

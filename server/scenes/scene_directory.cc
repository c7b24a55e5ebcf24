#include "server/scenes/scene_directory.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "server/monitoring/log.h"
#include "server/transport/status.h"
#include "solvers/base/text.h"

namespace sinew {
namespace {

Handover::Key StoreKey(const SceneName& name) { return {name.quota.tenant(), name.id}; }

// The table has no such scene, and does not know that it was deleted.
bool MayBeStored(const absl::Status& missing) {
  return absl::IsNotFound(missing) && !WasDeleted(missing);
}

absl::Status SceneMoving(const std::string& id) {
  return absl::UnavailableError(absl::StrFormat(
      "moving: scene %s is on a server that drains; send the call again, there or here",
      Quoted(id)));
}

absl::Status SceneContested(const std::string& id) {
  return absl::FailedPreconditionError(absl::StrFormat(
      "ambiguous-scene: two servers drained a scene %s, and the store kept one; read it with "
      "GetScene, and then go on with it if it is yours, or delete it",
      Quoted(id)));
}

}  // namespace

struct SceneDirectory::Opening {
  bool resumes() const { return claim != nullptr && claim->has_answered(); }
  SceneTable::Arrival arrival() const {
    using enum SceneTable::Arrival;
    return !resumes() ? kNew : claim->answered() == 0 ? kResumed : kHasRun;
  }
  // It brings the scene's contents, which are newer than any that were left in the store.
  bool supersedes() const { return resumes() || std::holds_alternative<std::string_view>(source); }

  SceneName name;
  SceneSource source;
  const v1::Claim* claim;
  Lineage lineage;
  Then then;
  bool looked_in_store = false;
  bool replaces = false;  // A copy of it that this server had admitted.
};

void SceneDirectory::Find(const SceneName& name, const v1::Claim* claim, Then then) {
  const auto answer = [this, name, claim, then = std::move(then)](
                          absl::StatusOr<ScenePointer> scene, bool taken_up) {
    if (!scene.ok()) return then(scene.status());
    Claim({.scene = *std::move(scene), .taken_up = taken_up}, claim, then, [then, id = name.id] {
      then(
          absl::NotFoundError(absl::StrFormat("unknown-scene: this server's copy of scene %s was "
                                              "at another tick, and is gone; restore it",
                                              Quoted(id))));
    });
  };
  absl::StatusOr<ScenePointer> scene = table_.Find(name);
  if (handover_ == nullptr || !MayBeStored(scene.status())) return answer(std::move(scene), false);
  TakeUp(name, [this, name, answer](const absl::Status& arrival) {
    absl::StatusOr<ScenePointer> arrived = table_.Find(name);
    if (MayBeStored(arrived.status()) && !arrival.ok()) arrived = arrival;
    answer(std::move(arrived), true);
  });
}

void SceneDirectory::Open(const SceneName& name, SceneSource source, const v1::Claim* claim,
                          const Lineage& lineage, Then then) {
  Proceed(std::make_shared<Opening>(Opening{name, source, claim, lineage, std::move(then)}));
}

// Each step starts again from the table, since another call may have changed it meanwhile.
void SceneDirectory::Proceed(const std::shared_ptr<Opening>& opening) {
  const SceneName& name = opening->name;
  const absl::StatusOr<ScenePointer> present = table_.Find(name);
  if (present.ok()) {
    return Claim({.scene = *present, .taken_up = opening->looked_in_store}, opening->claim,
                 opening->then, [this, opening] {
                   opening->replaces = true;
                   Proceed(opening);
                 });
  }
  if (absl::IsFailedPrecondition(present.status())) return opening->then(SceneExists(name.id));
  if (!MayBeStored(present.status())) return opening->then(present.status());

  if (handover_ != nullptr && !opening->supersedes() &&
      !std::exchange(opening->looked_in_store, true)) {
    return TakeUp(name, [this, opening](const absl::Status& arrival) {
      // A store that is down must not keep every new scene out.
      if (arrival.ok() || absl::StartsWith(arrival.message(), "store-failed"))
        return Proceed(opening);
      const bool is_there = !absl::IsUnavailable(arrival) && !absl::IsDataLoss(arrival);
      opening->then(is_there ? SceneExists(opening->name.id) : arrival);
    });
  }
  OnSetup(name, [this, opening] {
    absl::StatusOr<Found> created = Create(*opening);
    if (absl::IsAlreadyExists(created.status()) && table_.Find(opening->name).ok())
      return Proceed(opening);
    opening->then(std::move(created));
  });
}

absl::StatusOr<SceneDirectory::Found> SceneDirectory::Create(const Opening& opening) {
  const SceneName& name = opening.name;
  if (!opening.resumes() && !MayBeStored(table_.Find({name.quota, name.id}).status())) {
    return runtime_.drain.begun() ? ServerDraining() : SceneExists(name.id);
  }
  if (absl::Status known = CheckNotDeleted(name); absl::IsNotFound(known)) return known;
  if (!opening.replaces) {
    if (absl::Status load = name.quota.CheckLoad(); !load.ok()) return load;
  }
  absl::StatusOr<SceneTable::Newcomer> built =
      table_.BuildNew(name, opening.source, opening.arrival());
  if (!built.ok()) return built.status();
  std::vector<v1::Problem> warnings = built->engine->scene().warnings();
  absl::StatusOr<ScenePointer> scene =
      table_.Add(name, opening.lineage, *std::move(built), opening.arrival());
  if (!scene.ok()) return scene.status();
  if (handover_ != nullptr && opening.supersedes()) {
    handover_->Forget(StoreKey(name), name.identity).IgnoreError();
  }
  if (opening.resumes()) NoteResumed(name, *opening.claim);
  return Found{.scene = *std::move(scene), .created = true, .warnings = std::move(warnings)};
}

void SceneDirectory::Claim(Found found, const v1::Claim* claim, const Then& then,
                           std::function<void()> if_dropped) {
  const absl::StatusOr<bool> fits = claim == nullptr ? true : found.scene->Claim(*claim);
  if (!fits.ok()) return then(fits.status());
  if (!*fits)
    return table_.Remove(found.scene, SceneTable::Ending::kDropped, std::move(if_dropped));
  if (claim != nullptr && claim->has_answered()) {
    NoteResumed({found.scene->quota(), found.scene->id(), claim->identity()}, *claim);
  }
  then(std::move(found));
}

// Its writer does not wait for the store. A failure has been logged and counted.
void SceneDirectory::NoteResumed(const SceneName& name, const v1::Claim& claim) {
  if (handover_ == nullptr) return;
  OnSetup(name, [this, name, epoch = claim.epoch()] {
    handover_->NoteResumed(StoreKey(name), name.identity, epoch).IgnoreError();
  });
}

void SceneDirectory::Delete(const SceneName& name, std::function<void(absl::Status)> then) {
  const auto remove = [this, name, then](const ScenePointer& scene) {
    const SceneName gone = {name.quota, name.id, scene->identity()};
    table_.Remove(scene, SceneTable::Ending::kDeleted, [this, gone, then] {
      OnSetup(gone, [this, gone, then] {
        Forget(gone).IgnoreError();  // The live scene is gone, whatever the store says.
        then(absl::OkStatus());
      });
    });
  };
  if (name.identity.empty()) {
    return Find(name, nullptr, [this, name, remove, then](const absl::StatusOr<Found>& found) {
      if (found.ok()) return remove(found->scene);
      if (handover_ == nullptr || !absl::IsResourceExhausted(found.status()))
        return then(found.status());
      OnSetup(name, [this, name, then] { then(DiscardStored(name)); });
    });
  }
  table_.NoteDeleted(name);
  const absl::StatusOr<ScenePointer> scene = table_.Find(name);
  if (scene.ok()) return remove(*scene);
  OnSetup(name, [this, name, then = std::move(then)] { then(Forget(name)); });
}

absl::Status SceneDirectory::Forget(const SceneName& name) {
  if (handover_ == nullptr) return absl::OkStatus();
  absl::Status status;
  if (!name.identity.empty()) status = handover_->NoteDeleted(StoreKey(name), name.identity);
  status.Update(handover_->Forget(StoreKey(name), name.identity));
  return status;
}

// For one that this server has no room to take up.
absl::Status SceneDirectory::DiscardStored(const SceneName& name) {
  const auto stored = handover_->Find(StoreKey(name));
  if (!stored.ok()) return stored.status();
  if (!*stored) return SceneMoving(name.id);
  return Forget({name.quota, name.id, (*stored)->scene.lineage().identity()});
}

void SceneDirectory::TakeUp(const SceneName& name, AfterTakeUp then) {
  const std::tuple key(&std::as_const(name.quota), name.id);
  const std::lock_guard lock(mutex_);
  std::vector<AfterTakeUp>& waiting = arriving_[key];
  waiting.push_back(std::move(then));
  if (waiting.size() > 1) return;
  OnSetup(name, [this, name, key] {
    const absl::Status arrival = TakeUpNow(name);
    std::unique_lock arrived(mutex_);
    const auto calls = arriving_.extract(key);
    arrived.unlock();
    for (const AfterTakeUp& call : calls.mapped()) call(arrival);
  });
}

// The scene is built before it is taken, so it stays in the store if this server has no room.
absl::Status SceneDirectory::TakeUpNow(const SceneName& name) {
  const Handover::Key key = StoreKey(name);
  const absl::StatusOr<std::optional<Handover::Entry>> found = handover_->Find(key);
  if (!found.ok() || !*found) return found.status();
  const store::StoredScene& stored = (*found)->scene;
  if (stored.state() == store::StoredScene::LEAVING) return SceneMoving(name.id);
  if (stored.contested() && name.writes) return SceneContested(name.id);
  const SceneName own = {name.quota, name.id, stored.lineage().identity()};
  if (absl::Status known = CheckNotDeleted(own); !known.ok()) {
    return absl::IsNotFound(known) ? handover_->Forget(key, own.identity) : known;
  }
  if (runtime_.drain.begun()) return ServerDraining();

  const auto memory = Reservation::Take(name.quota, Resource::kMemory, stored.bytes());
  if (!memory.ok()) return memory.status();
  const absl::StatusOr<std::string> snapshot = handover_->Read(key, **found);
  absl::StatusOr<SceneTable::Newcomer> built =
      snapshot.ok() ? table_.BuildNew(own, *snapshot, SceneTable::Arrival::kHasRun)
                    : snapshot.status();
  const bool damaged = absl::IsDataLoss(built.status()) ||
                       absl::StartsWith(built.status().message(), "snapshot-cut-off") ||
                       absl::StartsWith(built.status().message(), "snapshot-damaged");
  if (!built.ok() && !damaged) return built.status();
  // Once it is out of the store, only the table can pass it on.
  const auto open = table_.KeepOpen();
  if (!open.ok()) return open.status();
  const absl::StatusOr<bool> taken = handover_->Take(key, **found);
  if (!taken.ok() || !*taken) return taken.status();
  if (damaged) {
    runtime_.metrics.scenes_lost.Increment();
    Log(LogLevel::kLoss, "lost",
        {{"scene", name.id},
         {"tenant", key.tenant},
         {"text", std::string(built.status().message())}});
    return absl::DataLossError(built.status().message());
  }

  const absl::StatusOr<ScenePointer> scene =
      table_.Add(own, stored.lineage(), *std::move(built), SceneTable::Arrival::kHasRun);
  // A restore that came meanwhile is newer.
  if (!scene.ok()) return absl::IsAlreadyExists(scene.status()) ? absl::OkStatus() : scene.status();
  (*scene)->SetLeaseLeft(LeaseLeft(stored));
  runtime_.metrics.scenes_taken_up.Increment();
  Log(LogLevel::kInfo, "taken-up", {{"scene", name.id}, {"tenant", key.tenant}});
  return absl::OkStatus();
}

absl::Status SceneDirectory::CheckNotDeleted(const SceneName& name) {
  if (handover_ == nullptr || name.identity.empty()) return absl::OkStatus();
  const absl::StatusOr<bool> deleted = handover_->WasDeleted(StoreKey(name), name.identity);
  if (!deleted.ok()) return deleted.status();
  return *deleted ? SceneDeleted(name.id) : absl::OkStatus();
}

void SceneDirectory::OnSetup(const SceneName& name, std::function<void()> task) const {
  runtime_.workers.Post(WorkQueue::For(&name.quota, WorkerClass::kSetup), std::move(task));
}

}  // namespace sinew

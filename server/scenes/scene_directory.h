// The scenes that a call can reach: those in the table, and those that wait in the store.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "server/scenes/scene_table.h"
#include "server/store/handover.h"

namespace sinew {

// Any thread may use it. Whatever needs the store, or compiles, is done by a setup worker, so each
// method reports to a callback, now or later.
class SceneDirectory {
 public:
  struct Found {
    ScenePointer scene;
    bool created = false;               // By this very call.
    bool taken_up = false;              // From the store, by this call or one that came with it.
    std::vector<v1::Problem> warnings;  // About the rigs of one that it created.
  };
  using Then = std::function<void(absl::StatusOr<Found>)>;

  // `handover` is null if there is no store.
  SceneDirectory(Runtime runtime, SceneTable& table, Handover* handover)
      : runtime_(runtime), table_(table), handover_(handover) {}

  SceneTable& table() const { return table_; }

  // With a claim, the scene has accepted it.
  void Find(const SceneName& name, const v1::Claim* claim, Then then);
  // Creates the scene, or else finds the one that is in its way, which is the caller's own if it
  // has made a claim. `source` and `claim` must last until `then` is called.
  void Open(const SceneName& name, SceneSource source, const v1::Claim* claim,
            const Lineage& lineage, Then then);
  // It is called once the scene's memory is free, and no other server can take the scene up.
  void Delete(const SceneName& name, std::function<void(absl::Status)> then);

 private:
  struct Opening;
  using AfterTakeUp = std::function<void(const absl::Status&)>;

  // Takes the id's scene from the store into the table, if it is there. Calls for one id share a
  // try.
  void TakeUp(const SceneName& name, AfterTakeUp then);
  absl::Status TakeUpNow(const SceneName& name);
  absl::Status CheckNotDeleted(const SceneName& name);
  // Calls `then` with the scene if it accepts the claim, and `if_dropped` if it is an unfit copy.
  void Claim(Found found, const v1::Claim* claim, const Then& then,
             std::function<void()> if_dropped);
  void Proceed(const std::shared_ptr<Opening>& opening);
  absl::StatusOr<Found> Create(const Opening& opening);
  // These two are for a scene that is being deleted, and call the store.
  absl::Status Forget(const SceneName& name);
  absl::Status DiscardStored(const SceneName& name);
  void NoteResumed(const SceneName& name, const v1::Claim& claim);
  void OnSetup(const SceneName& name, std::function<void()> task) const;

  const Runtime runtime_;
  SceneTable& table_;
  Handover* const handover_;
  std::mutex mutex_;
  std::map<std::tuple<const TenantQuota*, std::string>, std::vector<AfterTakeUp>> arriving_;
};

}  // namespace sinew

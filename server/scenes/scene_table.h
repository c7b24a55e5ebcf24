// scenes/ keeps the engine's scenes between calls. The SceneTable has those that are in memory, by
// tenant and id, and the SceneDirectory adds those that wait in the store. A HostedScene gives a
// scene its strand, its one writer and its lease, and wraps a MeteredScene, which reserves memory
// before the engine allocates it.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/runtime.h"
#include "server/scenes/hosted_scene.h"

namespace sinew {

using ScenePointer = std::shared_ptr<HostedScene>;

// Which scene a call means. An id is nearly always enough. A writer that resumes its scene may
// bring it to a server that has another of that id, and then only the identity tells them apart.
struct SceneName {
  TenantQuota& quota;
  std::string id;
  std::string identity;
  bool writes = false;  // With no identity, it then means the scene that has none.
};

// Any thread may use it. Its lock is never held while a rig compiles or a scene steps.
class SceneTable {
 public:
  // A scene that has been built, and has its count against the limit `scenes`.
  struct Newcomer {
    std::shared_ptr<MeteredScene> engine;
    Reservation permit;
  };

  // A writer may resume a scene whose first tick no server has taken yet.
  enum class Arrival : uint8_t { kNew, kResumed, kHasRun };
  enum class Ending : uint8_t { kDeleted, kExpired, kDropped };

  explicit SceneTable(Runtime runtime) : runtime_(runtime) {}

  // An id that no server is likely to have.
  static std::string GenerateId();

  // It is refused while the server drains.
  absl::StatusOr<std::shared_ptr<MeteredScene>> Build(TenantQuota& quota, SceneSource source,
                                                      Priority priority = Priority::kNewWork) const;
  absl::StatusOr<Newcomer> BuildNew(const SceneName& name, SceneSource source,
                                    Arrival arrival) const;
  // ALREADY_EXISTS if there is a scene of its identity or, if it is new, of its id.
  absl::StatusOr<ScenePointer> Add(const SceneName& name, const Lineage& lineage, Newcomer newcomer,
                                   Arrival arrival);

  // NOT_FOUND says why there is none, if that is known.
  absl::StatusOr<ScenePointer> Find(const SceneName& name) const;
  absl::StatusOr<v1::ListScenesResponse> List(const TenantQuota& quota,
                                              const v1::ListScenesRequest& request) const;
  std::vector<ScenePointer> All() const;

  // Frees the id at once, and ends the scene's writer and its running tick. `then` is called on its
  // strand, once its memory is free.
  void Remove(const ScenePointer& scene, Ending ending, std::function<void()> then = [] {});
  // So that a writer of that identity cannot bring the scene here.
  void NoteDeleted(const SceneName& name);
  // Removes it if its lease has run out, and no stream holds it.
  void Expire(const ScenePointer& scene);
  // From now on no scene is found or added. It returns those that there were.
  std::vector<ScenePointer> Close();
  // Close waits while the lock is held.
  absl::StatusOr<std::shared_lock<std::shared_mutex>> KeepOpen();

 private:
  struct Entry {
    ScenePointer scene;
    Reservation permit;
  };

  struct Ended {
    std::string id;
    std::string identity;
    Ending ending;
  };

  struct TenantScenes {
    void Remember(Ended scene);
    absl::Status WhyMissing(const SceneName& name) const;

    std::multimap<std::string, Entry> scenes;
    std::deque<Ended> ended;  // The latest first.
  };

  absl::StatusOr<v1::ListScenesResponse> ListById(const TenantQuota& quota,
                                                  const std::string& page_token, size_t size) const;
  v1::ListScenesResponse ListByCost(const TenantQuota& quota, v1::ListScenesRequest::Order order,
                                    size_t size) const;
  const TenantScenes& ScenesOf(const TenantQuota& quota) const;

  const Runtime runtime_;
  mutable std::mutex mutex_;
  std::map<const TenantQuota*, TenantScenes> tenants_;
  std::shared_mutex closing_;
  bool closed_ = false;
};

absl::Status SceneDeleted(const std::string& id);
// Whether `missing`, from Find, says that the scene was deleted.
bool WasDeleted(const absl::Status& missing);

}  // namespace sinew

// scenes/ keeps the engine's scenes between calls. The SceneTable finds a HostedScene by tenant and
// id. A HostedScene gives a scene its strand, its one writer and its lease, and wraps a
// MeteredScene, which reserves memory before the engine allocates it.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "server/runtime.h"
#include "server/scenes/hosted_scene.h"

namespace sinew {

// Any thread may use it. Its lock is never held while a rig compiles or a scene steps.
class SceneTable {
 public:
  struct Created {
    std::shared_ptr<HostedScene> scene;
    std::vector<v1::Problem> warnings;
  };

  using Source = std::variant<const v1::Scene*, std::string_view>;

  explicit SceneTable(Runtime runtime) : runtime_(runtime) {}

  // An id that no server is likely to have.
  static std::string GenerateId();

  // A scene for the table, or to replace one: from a description, whose id is not read, or a
  // snapshot. It is refused while the server drains.
  absl::StatusOr<MeteredScene> Build(TenantQuota& quota, Source source) const;

  absl::StatusOr<Created> Add(TenantQuota& quota, const std::string& id, Source source,
                              HostedScene::OpenFingerprint fingerprint = {});
  // Checks the caller's route too.
  absl::StatusOr<std::shared_ptr<HostedScene>> Find(const Caller& caller,
                                                    const std::string& id) const;
  absl::StatusOr<v1::ListScenesResponse> List(const TenantQuota& quota,
                                              const v1::ListScenesRequest& request) const;
  std::vector<std::shared_ptr<HostedScene>> All() const;

  // These close `scene` and free its id. Call them on the scene's strand.
  void Delete(HostedScene& scene);
  // Only if its lease has run out, and no stream holds it.
  void Expire(HostedScene& scene);

 private:
  struct Entry {
    std::shared_ptr<HostedScene> scene;
    Reservation permit;
  };

  struct TenantScenes {
    std::map<std::string, Entry> scenes;
    std::deque<std::string> expired;  // The latest ids, oldest first.
  };

  const TenantScenes& ScenesOf(const TenantQuota& quota) const;
  // False if it was not there.
  bool Remove(const HostedScene& scene, bool expired);

  const Runtime runtime_;
  mutable std::mutex mutex_;
  std::map<const TenantQuota*, TenantScenes> tenants_;
};

}  // namespace sinew

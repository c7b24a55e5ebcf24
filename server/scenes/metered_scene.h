// An engine's scene, and the memory that is reserved for it.
#pragma once

#include <memory>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/admission/quota.h"
#include "sinew/engine/scene.h"
#include "sinew/server/options.h"

namespace sinew {

// Memory is reserved before it is allocated, for the worst case, and a reservation that fails
// changes nothing. So no result ever depends on how full the server is.
class MeteredScene {
 public:
  struct Environment {
    const ServerOptions& options;
    TenantQuota& quota;
    ThreadPool* parallel_pool = nullptr;
  };

  static absl::StatusOr<MeteredScene> Create(const Environment& environment,
                                             const v1::Scene& description);
  // What is inside a snapshot is a message too, and is held to `parsed_bytes` like any other.
  static absl::StatusOr<MeteredScene> Restore(const Environment& environment,
                                              std::string_view snapshot);

  absl::StatusOr<const v1::Frame*> Step(const v1::Tick& tick);
  // What a snapshot, or another answer as large as the scene, must reserve too. A large scene
  // holds the rest of that room all the time, so that it can always be saved.
  uint64_t copy_bytes() const { return copy_bytes_; }
  const Scene* operator->() const { return scene_.get(); }
  const Scene& operator*() const { return *scene_; }

 private:
  MeteredScene(TenantQuota& quota, std::unique_ptr<Scene> scene, Reservation memory);

  void UpdateCharge();

  using MakeScene = absl::FunctionRef<absl::StatusOr<std::unique_ptr<Scene>>(const SceneOptions&)>;
  static absl::StatusOr<MeteredScene> Build(const Environment& environment, uint64_t most_bytes,
                                            MakeScene make);

  TenantQuota& quota_;
  Reservation memory_;
  uint64_t charged_bytes_ = 0;
  uint64_t copy_bytes_ = 0;
  std::unique_ptr<Scene> scene_;
};

}  // namespace sinew

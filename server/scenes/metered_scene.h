// An engine's scene, and the memory that is claimed for it.
#pragma once

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/admission/quota.h"
#include "sinew/engine/scene.h"
#include "sinew/server/options.h"

namespace sinew {

// Memory is claimed before it is allocated, for the worst case, and a claim that fails changes
// nothing. So no result ever depends on how full the server is.
class MeteredScene {
 public:
  struct Site {
    const ServerOptions& options;
    Account& account;
    ThreadPool* helpers = nullptr;
  };

  static absl::StatusOr<MeteredScene> Create(const Site& site, const v1::Scene& description);
  // What is inside a snapshot is a message too, and is held to `parsed_bytes` like any other.
  static absl::StatusOr<MeteredScene> Restore(const Site& site, std::string_view snapshot);

  absl::StatusOr<const v1::Frame*> Step(const v1::Tick& tick);
  // What a snapshot, or another answer as large as the scene, must claim besides. A large scene
  // holds the rest of that room all the time, so that it can always be saved.
  uint64_t copy_bytes() const { return copy_bytes_; }
  const Scene* operator->() const { return scene_.get(); }
  const Scene& operator*() const { return *scene_; }

 private:
  MeteredScene(Account& account, std::unique_ptr<Scene> scene, Claim memory);

  void Settle();

  template <typename Source, typename Make>
  static absl::StatusOr<MeteredScene> Build(const Site& site, const Source& source, Make make);

  Account& account_;
  Claim memory_;
  uint64_t settled_bytes_ = 0;
  uint64_t copy_bytes_ = 0;
  std::unique_ptr<Scene> scene_;
};

}  // namespace sinew

// A server's scenes, by id.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/hosted_scene.h"
#include "server/runtime.h"
#include "sinew/v1/service.pb.h"

namespace sinew {

// Any thread may use it. Its lock is never held while a rig compiles or a scene steps.
class SceneTable {
 public:
  struct Created {
    std::shared_ptr<HostedScene> scene;
    std::vector<v1::Problem> warnings;
  };

  explicit SceneTable(Runtime runtime) : runtime_(runtime) {}

  // An id that no server is likely to have.
  static std::string MakeUpId();

  // `description.id` is not read.
  absl::StatusOr<Created> Create(const std::string& id, const v1::Scene& description,
                                 HostedScene::Opening opening = {});
  // The same with the scene that `make` gives, which is called only if there is room for it.
  absl::StatusOr<Created> Add(const std::string& id,
                              absl::FunctionRef<absl::StatusOr<std::unique_ptr<Scene>>()> make,
                              HostedScene::Opening opening = {});
  absl::StatusOr<std::shared_ptr<HostedScene>> Find(const std::string& id) const;
  absl::StatusOr<v1::ListScenesResponse> List(const v1::ListScenesRequest& request) const;
  // Closes `scene` and frees its id. Call it in the scene's turn.
  void Delete(HostedScene& scene);

 private:
  absl::Status CheckRoomFor(const std::string& id) const;

  const Runtime runtime_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<HostedScene>> scenes_;
};

}  // namespace sinew

// What a watcher sees, whether the scene is on a server or in its own process.
#pragma once

#include "absl/status/statusor.h"
#include "sinew/engine/scene.h"
#include "sinew/v1/service.pb.h"

namespace sinew {

// One answer to `request`. It changes nothing, and fails only as Scene::Inspect does.
absl::StatusOr<v1::WatchResponse> WatchScene(const Scene& scene, const v1::WatchRequest& request,
                                             bool with_rigs);

}  // namespace sinew

// What sinewd and the tools can ask of a Scene, and users cannot.
#pragma once

#include "sinew/engine/scene.h"

namespace sinew {

struct SceneInternals {
  static SceneParts& PartsOf(Scene& scene) { return *scene.parts_; }
  // The bytes of the SavedScene inside.
  static absl::StatusOr<std::string_view> OpenSnapshot(std::string_view snapshot);
  // Scene::Describe, with its memory borrowed from the host.
  static absl::StatusOr<v1::Scene> Describe(const Scene& scene);

  // What `sessions` were given, as a tick that would give it to them again. See
  // WatchResponse.inputs. Ids that the scene lacks are left out.
  static absl::StatusOr<v1::Tick> DescribeInputs(const Scene& scene,
                                                 std::span<const uint64_t> sessions);
  // The `count` lowest ids, rising.
  static std::vector<uint64_t> FirstSessions(const Scene& scene, size_t count);
};

}  // namespace sinew

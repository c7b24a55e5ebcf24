// What sinewd and the tools can ask of a Scene, and users cannot.
#pragma once

#include "sinew/engine/scene.h"
#include "sinew/v1/saved_scene.pb.h"

namespace sinew {

struct SceneInternals {
  // Scene::Restore in steps, to bound the memory that parsing takes: the bytes of the SavedScene,
  // the error if they do not parse, the most that it can take, and the scene.
  static absl::StatusOr<std::string_view> OpenSnapshot(std::string_view snapshot);
  static absl::Status NotASnapshot();
  static uint64_t MostBytes(const v1::SavedScene& saved, const Limits& limits);
  static absl::StatusOr<std::unique_ptr<Scene>> Restore(const v1::SavedScene& saved,
                                                        const SceneOptions& options = {});

  // What `sessions` were given, as a tick that would give it to them again. See
  // WatchResponse.inputs. Ids that the scene lacks are left out.
  static v1::Tick DescribeInputs(const Scene& scene, std::span<const uint64_t> sessions);
  // The `count` lowest ids, rising.
  static std::vector<uint64_t> FirstSessions(const Scene& scene, size_t count);
};

}  // namespace sinew

#include "solvers/scene/watch.h"
#include "solvers/scene/scene_internals.h"

#include <utility>
#include <vector>

namespace sinew {

absl::StatusOr<v1::WatchResponse> WatchScene(const Scene& scene, const v1::WatchRequest& request,
                                             bool with_rigs) {
  constexpr uint32_t kUsualSessions = 100;
  std::vector<uint64_t> ids(request.sessions().begin(), request.sessions().end());
  if (ids.empty()) {
    ids = SceneInternals::FirstSessions(
        scene, request.max_sessions() == 0 ? kUsualSessions : request.max_sessions());
  }
  absl::StatusOr<v1::Frame> frame = scene.Inspect(request.output(), ids);
  if (!frame.ok()) return frame.status();

  v1::WatchResponse response;
  *response.mutable_frame() = *std::move(frame);
  if (request.inputs()) {
    absl::StatusOr<v1::Tick> inputs = SceneInternals::DescribeInputs(scene, ids);
    if (!inputs.ok()) return inputs.status();
    *response.mutable_inputs() = *std::move(inputs);
  }
  if (with_rigs) {
    absl::StatusOr<v1::Scene> description = SceneInternals::Describe(scene);
    if (!description.ok()) return description.status();
    *response.mutable_scene() = *std::move(description);
    response.mutable_scene()->set_id(request.id());
  }
  v1::SceneInfo& info = *response.mutable_info();
  info.set_id(request.id());
  info.set_last_number(scene.last_number());
  info.set_session_count(scene.session_count());
  for (std::string& name : scene.RigNames()) info.add_rigs(std::move(name));
  return response;
}

}  // namespace sinew

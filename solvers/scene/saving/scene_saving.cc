// A Scene's snapshots and checkpoints.

#include "solvers/math/float_mode.h"
#include "solvers/scene/saving/session_state.h"
#include "solvers/scene/scene_internals.h"
#include "solvers/scene/scene_parts.h"

namespace sinew {

absl::StatusOr<std::string_view> SceneInternals::OpenSnapshot(std::string_view snapshot) {
  const Path top;
  Problems problems(1);
  const std::optional<std::string_view> contents =
      OpenSaved(kSnapshotFormat, "snapshot", snapshot, top.Field("snapshot"), problems);
  if (!contents) return ErrorsAsStatus(problems.Take());
  return *contents;
}

absl::StatusOr<std::unique_ptr<Scene>> Scene::Restore(std::string_view snapshot,
                                                      const SceneOptions& options) {
  const absl::StatusOr<std::string_view> contents = SceneInternals::OpenSnapshot(snapshot);
  if (!contents.ok()) return contents.status();
  const StandardFloatMode float_mode;
  return LoadScene(*contents, options);
}

absl::StatusOr<std::string> Scene::Snapshot() const {
  const StandardFloatMode float_mode;
  std::string bytes;
  // Its host counts on that much. A string that doubled as it grew could take more.
  if (parts_->hosted) bytes.reserve(std::min<uint64_t>(footprint().saved, kMostSealedBytes));
  SaveScene(*parts_, bytes);
  if (parts_->host.stopped()) return SceneStopped();
  if (bytes.size() > kMostSealedBytes) {
    return absl::ResourceExhaustedError(
        "limit-exceeded: the snapshot would be over 2 GiB; keep less history, or split the scene");
  }
  Seal(kSnapshotFormat, bytes);
  return bytes;
}

void Scene::Save(Checkpoint& checkpoint) const { checkpoint.Take(parts_->contents()); }

absl::Status Scene::RollBack(const Checkpoint& checkpoint) {
  if (!checkpoint.PutBack(parts_->contents())) {
    return absl::InvalidArgumentError(
        "conflict: checkpoint: this scene did not save it; use a snapshot to go between scenes");
  }
  parts_->Resume();
  return absl::OkStatus();
}

}  // namespace sinew

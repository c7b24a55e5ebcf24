// A Scene's snapshots and checkpoints.

#include "solvers/math/float_mode.h"
#include "solvers/scene/memory/forecast.h"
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

absl::Status SceneInternals::NotASnapshot() {
  return absl::InvalidArgumentError(
      "snapshot-damaged: snapshot: what it holds is not a scene; take the snapshot again");
}

absl::StatusOr<std::unique_ptr<Scene>> Scene::Restore(std::string_view snapshot,
                                                      const SceneOptions& options) {
  const absl::StatusOr<std::string_view> contents = SceneInternals::OpenSnapshot(snapshot);
  if (!contents.ok()) return contents.status();
  v1::SavedScene saved;
  if (!saved.ParseFromArray(contents->data(), static_cast<int>(contents->size()))) {
    return SceneInternals::NotASnapshot();
  }
  return SceneInternals::Restore(saved, options);
}

absl::StatusOr<std::unique_ptr<Scene>> SceneInternals::Restore(const v1::SavedScene& saved,
                                                               const SceneOptions& options) {
  absl::StatusOr<std::unique_ptr<Scene>> created = Scene::Create(saved.scene(), options);
  if (!created.ok()) return created;
  Scene::Parts& scene = *(*created)->parts_;
  const Limits& limits = scene.options.limits;
  const StandardFloatMode float_mode;
  LoadContents(saved, limits, scene.contents(), scene.problems);
  if (scene.problems.error_count() == 0) scene.population.Regroup(scene.detail);
  scene.transient_bytes = BytesOfLeftovers(saved);
  absl::Status status = ErrorsAsStatus(scene.problems.Take());
  if (status.ok() && saved.has_history()) {
    status = scene.rewind.history().Load(saved.history(), scene.frame.number(), limits);
  }
  if (!status.ok()) return status;
  scene.Resume();
  return created;
}

absl::StatusOr<std::string> Scene::Snapshot() const {
  const StandardFloatMode float_mode;
  v1::SavedScene saved;
  *saved.mutable_scene() = parts_->SettingsAndRigs();
  saved.mutable_scene()->clear_id();
  SaveContents(parts_->contents(), saved);
  if (saved.ByteSizeLong() > kMostSealedBytes) {
    return absl::ResourceExhaustedError(
        "limit-exceeded: the snapshot would be over 2 GiB; keep less history, or split the scene");
  }
  std::string bytes = SortedBytes(saved);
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

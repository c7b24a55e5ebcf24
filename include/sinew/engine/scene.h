// The engine's front door: ticks in, frames out.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/engine/checkpoint.h"
#include "sinew/engine/limits.h"
#include "sinew/engine/registry.h"
#include "sinew/engine/scene_host.h"
#include "sinew/v1/frame.pb.h"
#include "sinew/v1/scene.pb.h"
#include "sinew/v1/tick.pb.h"

namespace sinew {
class ThreadPool;
struct SceneParts;

// What these point to must outlive the scene.
struct SceneOptions {
  ThreadPool* pool = nullptr;  // Null: the calling thread does everything.
  const Registry* types = &BuiltInTypes();
  Limits limits;
  SceneHost* host = nullptr;  // Null: no call is refused for memory, paused or stopped.
};

// The work of one tick.
struct TickStats {
  uint64_t characters_solved = 0;
  uint64_t sets_skipped = 0;  // For each session, the sets whose applied weight was 0.
  // Indexed by Violation.Rule. It has those that the frame had no room for, too.
  std::array<uint64_t, v1::Violation::Rule_ARRAYSIZE> violations{};
  bool repeated = false;  // The last number came again, and nothing was applied.
};

// A match or a shard. One thread at a time may use it. Each line of an error starts with a stable
// code. Besides the errors below, a call returns any that its SceneHost gives.
class Scene {
 public:
  // INVALID_ARGUMENT has one line for each error of the description and its rigs.
  static absl::StatusOr<std::unique_ptr<Scene>> Create(const v1::Scene& description,
                                                       const SceneOptions& options = {});
  // A scene that goes on exactly as the one that gave `snapshot` would have. INVALID_ARGUMENT if it
  // is damaged, cut off, too new or past a limit.
  static absl::StatusOr<std::unique_ptr<Scene>> Restore(std::string_view snapshot,
                                                        const SceneOptions& options = {});
  ~Scene();

  // Applies `tick` and solves every session that is due. The frame is the scene's own, and lasts
  // until the next call. Bad contents are problems in the frame. Only a wrong `number`
  // (FAILED_PRECONDITION), or a `repeat`, `heartbeat` or `snapshot` (INVALID_ARGUMENT), is an
  // error, and then nothing is applied. `scene`, `open` and `restore` are for whoever routes ticks
  // to scenes, and are not read.
  absl::StatusOr<const v1::Frame*> Step(const v1::Tick& tick);

  // The last tick's results again, as `output` asks for them, for `sessions` or else for all. It
  // changes nothing. Poses have the bits that were returned. Diagnostics come from solving a copy
  // again with no time passing, so where a solver goes on from its last solution, they count the
  // sweeps of that solve. The problems are the tick's, less those of other sessions, and then any
  // of the request's own. Only a bad `output`, or too many ids, is an error (INVALID_ARGUMENT).
  absl::StatusOr<v1::Frame> Inspect(const v1::Output& output,
                                    std::span<const uint64_t> sessions = {}) const;

  // Casts rays at the last tick, or at the history. It changes nothing. A bad ray is a problem in
  // the answer; only too many is an error (INVALID_ARGUMENT). `id` is not read.
  absl::StatusOr<v1::RaycastResponse> Raycast(const v1::RaycastRequest& request) const;

  // The whole scene, as bytes for any process, CPU or later version. RESOURCE_EXHAUSTED at 2 GiB.
  absl::StatusOr<std::string> Snapshot() const;

  // For prediction: copies the scene as it is, far more cheaply than Snapshot.
  void Save(Checkpoint& checkpoint) const;
  // Makes the scene what it was then, tick number included, as often as asked. INVALID_ARGUMENT,
  // and nothing changes, unless it was this scene that last saved into `checkpoint`.
  absl::Status RollBack(const Checkpoint& checkpoint);

  // What the scene holds, with the room that its sessions can come to need unasked. It counts rigs
  // and ground in full, though scenes may share them. Its cost follows the rigs, not the sessions.
  // docs/embedding.md says how near it is to the heap. No result depends on it.
  uint64_t memory_bytes() const { return footprint().held; }
  Footprint footprint() const;

  // The description, without the rigs and the ground.
  const v1::Scene& settings() const;
  // The description, with the rigs and the ground as they are now.
  v1::Scene Describe() const;
  std::vector<std::string> RigNames() const;
  // What was doubtful in the description. The first frame repeats it.
  const std::vector<v1::Problem>& warnings() const;
  uint64_t last_number() const;
  uint64_t session_count() const;
  // Of the last successful Step.
  const TickStats& stats() const;

 private:
  friend struct SceneInternals;

  explicit Scene(std::unique_ptr<SceneParts> parts);

  std::unique_ptr<SceneParts> parts_;
};

}  // namespace sinew

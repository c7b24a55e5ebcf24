// A scene that many calls can reach at once.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/runtime.h"
#include "server/strand.h"
#include "server/tick_source.h"
#include "sinew/v1/service.pb.h"

namespace sinew {

class HostedScene : public std::enable_shared_from_this<HostedScene> {
 public:
  // Stands for the Tick.open or Tick.restore that created a scene, so that a retry can be told from
  // a clash of ids.
  using Opening = std::optional<size_t>;

  HostedScene(Runtime runtime, std::string id, Opening opening, std::unique_ptr<Scene> engine);

  const std::string& id() const { return id_; }
  const Opening& opening() const { return opening_; }
  // As of the last tick. It does not wait for one that is running.
  v1::SceneInfo Info() const;
  // It rises with every tick, and when the scene is closed. To read it holds nothing up.
  uint64_t revision() const { return revision_; }
  bool closed() const { return closed_; }
  // Its last tick took less than ServerOptions::quick_tick.
  bool quick() const { return quick_; }

  // Gives `task` the scene to itself: now, on this thread, or later, on the pool.
  void InTurn(std::function<void(HostedScene&)> task);

  // The rest is only for such a task.

  // Applies `tick` and serialises its frame. If the tick is accepted, `source` becomes the scene's
  // one writer, and the one before is ended.
  absl::StatusOr<grpc::ByteBuffer> Step(const v1::Tick& tick,
                                        const std::shared_ptr<TickSource>& source);
  absl::StatusOr<v1::GetSceneResponse> Describe() const;
  absl::StatusOr<v1::InspectSceneResponse> Inspect(const v1::InspectSceneRequest& request) const;
  absl::StatusOr<v1::RaycastResponse> Raycast(const v1::RaycastRequest& request) const;
  absl::StatusOr<v1::SnapshotResponse> Snapshot() const;
  // Puts `engine` in the place of the scene, and ends the writer.
  absl::Status Replace(std::unique_ptr<Scene> engine);
  // One answer of Watch. It has the rigs and the ground unless `description_seen` shows that the
  // last one did.
  absl::StatusOr<v1::WatchResponse> Look(const v1::WatchRequest& request,
                                         uint64_t& description_seen) const;
  // The engine's scene has applied no tick here, and is still there.
  bool IsUnused() const;
  // Frees the engine's scene, and ends the writer.
  void Close();

 private:
  absl::Status Deleted() const;
  void HandTo(const std::shared_ptr<TickSource>& source);
  void UpdateInfo(bool description_changed);

  const Runtime runtime_;
  const std::string id_;
  const Opening opening_;
  const uint64_t opened_at_;  // The last tick's number then.
  const std::shared_ptr<Strand> strand_;
  std::unique_ptr<Scene> engine_;  // Null once closed.
  std::weak_ptr<TickSource> writer_;
  std::atomic<uint64_t> revision_ = 0;
  std::atomic<bool> closed_ = false;
  std::atomic<bool> quick_ = false;
  uint64_t description_revision_ = 0;

  mutable std::mutex info_mutex_;
  v1::SceneInfo info_;
};

// It has `open` or `restore`.
bool OpensAScene(const v1::Tick& tick);
absl::Status SceneExists(const std::string& id);

}  // namespace sinew

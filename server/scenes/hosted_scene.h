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
#include "server/admission/load_meter.h"
#include "server/runtime.h"
#include "server/scenes/metered_scene.h"
#include "server/scenes/tick_source.h"
#include "server/scheduling/strand.h"
#include "server/store/stored_scene.pb.h"
#include "sinew/v1/service.pb.h"

namespace sinew {

// What a server knows of a scene besides its contents. It goes with the scene through the store.
using Lineage = store::Lineage;

// How one call came to its scene.
struct WriterHold {
  uint64_t epoch = 0;                      // 0 if it made no claim.
  std::optional<v1::Placement> placement;  // For its next frame.
};

// As in SceneInfo.
struct SceneCosts {
  double cpu_share = 0;
  uint64_t memory_bytes = 0;
};

class HostedScene : public std::enable_shared_from_this<HostedScene> {
 public:
  // `admitted` is for a scene that has run before, whose first tick here is not refused for load.
  HostedScene(Runtime runtime, TenantQuota& quota, std::string id, Lineage lineage,
              std::shared_ptr<MeteredScene> engine, bool admitted);

  // Any thread may call these, and none waits for a tick.

  TenantQuota& quota() const { return quota_; }
  const std::string& id() const { return id_; }
  const std::string& identity() const { return identity_; }
  Lineage lineage() const;
  v1::SceneInfo Info() const;  // As of the last tick.
  SceneCosts Costs() const;
  uint64_t held_bytes() const;
  // It rises with every tick, and when the scene is closed.
  uint64_t revision() const { return revision_; }
  bool closed() const { return closed_; }
  bool HasWriter() const;
  // Its stream was told of the drain, got a snapshot to move it with, and ended there.
  bool WasTakenAway() const { return saved_to_move_ && !HasWriter(); }
  LoadMeter& load_meter() { return load_meter_; }
  // For work that may go over the whole scene.
  WorkQueue QueueForReads() const { return load_meter_.QueueForReads(large_); }

  // Starts the lease again, or leaves it only so long.
  void Renew() { renewed_at_ = runtime_.clock.Now(); }
  void SetLeaseLeft(SteadyClock::duration left) {
    renewed_at_ = runtime_.clock.Now() + left - lease_.load();
  }
  SteadyClock::duration LeaseLeft() const {
    return renewed_at_.load() + lease_.load() - runtime_.clock.Now();
  }

  // Shuts out the earlier calls of the scene's own writer. False if the claim resumes, and this
  // copy is not, or may soon not be, at the tick that it needs.
  absl::StatusOr<bool> Claim(const v1::Claim& claim);
  // From now on every task ends with `reason`, and so does the writer. The first reason stands.
  // A tick that is running is cut short, unless the scene is still to be saved.
  void Shut(absl::Status reason, bool keep_contents = false);

  // Runs `task` on the scene's strand: now, on this thread, or later, on a worker. Its time counts
  // toward the scene's load.
  void Dispatch(const WorkQueue& queue, std::function<void(HostedScene&)> task);
  // The same for a task that is no tick.
  void DispatchRead(std::function<void(HostedScene&)> task);

  // The rest is only for such a task.

  // Applies `tick`, unless it is a heartbeat, and serialises its frame. If the tick is accepted,
  // `source` becomes the scene's one writer, and the one before is ended.
  absl::StatusOr<Reply> Step(v1::Tick& tick, const std::shared_ptr<TickSource>& source,
                             WriterHold& hold);

  template <typename Message>
  struct Reading {
    Message message;
    Room room;
  };
  // What `read` makes of the engine's scene, with the memory that it borrowed for that.
  template <typename Reader>
  auto Read(Reader read)
      -> absl::StatusOr<Reading<typename std::invoke_result_t<Reader, const Scene&>::value_type>> {
    if (absl::Status open = CheckOpen(); !open.ok()) return open;
    auto message = read(engine_->scene());
    Room room = engine_->TakeRoom();
    if (!message.ok()) return Explained(message.status());
    return {{*std::move(message), std::move(room)}};
  }

  // The snapshot. It works on a scene that was shut with its contents kept.
  absl::StatusOr<Reading<std::string>> Save(bool refusable = true);
  // Puts `engine` in the place of the scene, and ends the writer.
  absl::Status Replace(std::shared_ptr<MeteredScene> engine);
  absl::Status CheckOpen() const;
  // It rises when the rigs or the ground change.
  uint64_t description_revision() const { return description_revision_; }
  // It has accepted no tick or heartbeat.
  bool IsUnused() const { return !used_; }
  // Frees the engine's scene, once it has been shut.
  void Close();

 private:
  absl::Status BeginTick(const WriterHold& hold);
  void EndTick(const std::shared_ptr<TickSource>& accepted, const WriterHold& hold);
  absl::StatusOr<Reply> Serve(v1::Tick& tick, const TickSource& source, WriterHold& hold);
  absl::Status CheckOpening(const v1::Tick& tick) const;
  absl::StatusOr<Reply> EncodeFrame(const v1::Frame& frame, std::string notices, bool snapshot,
                                    Room room) const;
  // The reason that the scene was shut, in place of the engine's word that it was stopped.
  absl::Status Explained(const absl::Status& failure) const;
  void UpdateInfo(bool description_changed);

  const Runtime runtime_;
  TenantQuota& quota_;
  const std::string id_;
  const std::string identity_;
  const std::shared_ptr<Strand> strand_;
  LoadMeter load_meter_;
  std::atomic<uint64_t> revision_ = 0;
  std::atomic<bool> closed_ = false;
  std::atomic<bool> large_ = false;
  std::atomic<bool> saved_to_move_ = false;
  std::atomic<SteadyClock::time_point> renewed_at_ = runtime_.clock.Now();
  std::atomic<SteadyClock::duration> lease_;

  // For the strand alone.
  bool used_ = false;
  bool admitted_;
  bool solved_ = false;
  size_t frame_bytes_ = 0;  // Of the last tick.
  uint64_t description_revision_ = 0;

  mutable std::mutex mutex_;
  std::shared_ptr<MeteredScene> engine_;  // Null once closed. Only the strand changes it.
  absl::Status end_;
  std::weak_ptr<TickSource> writer_;
  bool ticking_ = false;
  Lineage lineage_;
  v1::SceneInfo info_;
};

// It has `open` or `restore`.
bool OpensAScene(const v1::Tick& tick);
absl::Status SceneExists(const std::string& id);
// For a call that a later one of the same writer has overtaken.
absl::Status Superseded(const std::string& id);

}  // namespace sinew

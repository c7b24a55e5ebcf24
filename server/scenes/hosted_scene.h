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
#include "sinew/v1/service.pb.h"

namespace sinew {

class HostedScene : public std::enable_shared_from_this<HostedScene> {
 public:
  // A hash of the Tick.open or Tick.restore that created a scene, to tell a retry from a clash.
  using OpenFingerprint = std::optional<size_t>;

  HostedScene(Runtime runtime, TenantQuota& quota, std::string id, OpenFingerprint fingerprint,
              MeteredScene engine);

  TenantQuota& quota() const { return quota_; }
  const std::string& id() const { return id_; }
  const OpenFingerprint& fingerprint() const { return fingerprint_; }
  // As of the last tick. It does not wait for one that is running.
  v1::SceneInfo Info() const;
  // It rises with every tick, and when the scene is closed. To read it holds nothing up.
  uint64_t revision() const { return revision_; }
  bool closed() const { return closed_; }
  LoadMeter& load_meter() { return load_meter_; }
  // For work that may go over the whole scene.
  WorkerClass class_for_reads() const {
    return large_ ? WorkerClass::kHeavy : load_meter_.class_for_reads();
  }

  // Starts the lease again.
  void Renew() { renewed_at_ = runtime_.clock.Now(); }
  bool LeaseHasExpired() const { return runtime_.clock.Now() - renewed_at_.load() > lease_.load(); }

  // Runs `task` on the scene's strand: now, on this thread, or later, on a worker.
  void Dispatch(WorkerClass worker_class, std::function<void(HostedScene&)> task);
  // The same for a task that is no tick. Its time counts toward the scene's load.
  void DispatchRead(std::function<void(HostedScene&)> task);

  // The rest is only for such a task.

  // Applies `tick`, unless it is a heartbeat, and serialises its frame. If the tick is accepted,
  // `source` becomes the scene's one writer, and the one before is ended.
  absl::StatusOr<grpc::ByteBuffer> Step(v1::Tick& tick, const std::shared_ptr<TickSource>& source);
  // Gives what `read` does, called with the engine's scene.
  template <typename Reader>
  auto Read(Reader read) const -> decltype(read(std::declval<const Scene&>())) {
    if (!engine_) return end_;
    return read(**engine_);
  }
  // The same for an answer that may be as large as the scene, whose memory it reserves first.
  absl::StatusOr<grpc::ByteBuffer> ReadLarge(
      absl::FunctionRef<absl::StatusOr<grpc::ByteBuffer>(const Scene&)> read) const;
  // Puts `engine` in the place of the scene, and ends the writer.
  absl::Status Replace(MeteredScene engine);
  // One answer of Watch. It has the rigs and the ground unless `description_seen` shows that the
  // last one did, and then it adds their bytes to `memory`.
  absl::StatusOr<v1::WatchResponse> Sample(const v1::WatchRequest& request,
                                           uint64_t& description_seen, Reservation& memory) const;
  // It has accepted no tick or heartbeat.
  bool IsUnused() const { return !used_; }
  bool HasWriter() const;
  // Frees the engine's scene, and ends the writer and all later tasks with `reason`.
  void Close(absl::Status reason);

 private:
  absl::Status CheckOpening(const v1::Tick& tick) const;
  absl::StatusOr<grpc::ByteBuffer> Solve(const v1::Tick& tick, bool snapshot, bool draining);
  absl::StatusOr<grpc::ByteBuffer> EncodeFrame(const v1::Frame& frame, bool snapshot,
                                               bool draining) const;
  void SetWriter(const std::shared_ptr<TickSource>& source);
  void UpdateInfo(bool description_changed);

  const Runtime runtime_;
  TenantQuota& quota_;
  const std::string id_;
  const OpenFingerprint fingerprint_;
  const uint64_t opened_at_;  // The last tick's number then.
  const std::shared_ptr<Strand> strand_;
  std::optional<MeteredScene> engine_;  // Empty once closed.
  absl::Status end_;
  std::weak_ptr<TickSource> writer_;
  bool used_ = false;
  size_t frame_bytes_ = 0;  // Of the last tick.
  LoadMeter load_meter_;
  std::atomic<uint64_t> revision_ = 0;
  std::atomic<bool> closed_ = false;
  std::atomic<bool> large_ = false;
  std::atomic<SteadyClock::time_point> renewed_at_ = runtime_.clock.Now();
  std::atomic<std::chrono::duration<double>> lease_;
  uint64_t description_revision_ = 0;

  mutable std::mutex info_mutex_;
  v1::SceneInfo info_;
};

// It has `open` or `restore`.
bool OpensAScene(const v1::Tick& tick);
absl::Status SceneExists(const std::string& id);

}  // namespace sinew

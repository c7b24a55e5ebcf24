#include "server/scenes/hosted_scene.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "server/transport/status.h"
#include "server/transport/wire.h"
#include "solvers/base/text.h"
#include "solvers/scene/watch.h"

namespace sinew {
namespace {

using Seconds = std::chrono::duration<double>;

Seconds LeaseOf(const v1::Scene& scene, const ServerOptions& options) {
  const Seconds wanted = scene.has_lease_seconds() ? Seconds(scene.lease_seconds()) : options.lease;
  return std::min(wanted, Seconds(options.limits.lease_seconds));
}

}  // namespace

HostedScene::HostedScene(Runtime runtime, TenantQuota& quota, std::string id,
                         OpenFingerprint fingerprint, MeteredScene engine)
    : runtime_(runtime),
      quota_(quota),
      id_(std::move(id)),
      fingerprint_(fingerprint),
      opened_at_(engine->last_number()),
      strand_(std::make_shared<Strand>(runtime.workers)),
      engine_(std::move(engine)),
      load_meter_(runtime.options, quota) {
  info_.set_id(id_);
  UpdateInfo(/*description_changed=*/true);
}

v1::SceneInfo HostedScene::Info() const {
  const std::lock_guard lock(info_mutex_);
  return info_;
}

void HostedScene::Dispatch(WorkerClass worker_class, std::function<void(HostedScene&)> task) {
  strand_->Run(worker_class, [self = shared_from_this(), task = std::move(task)] { task(*self); });
}

void HostedScene::DispatchRead(std::function<void(HostedScene&)> task) {
  Dispatch(class_for_reads(), [task = std::move(task)](HostedScene& scene) {
    const std::chrono::nanoseconds before = scene.runtime_.clock.ThreadCpuTime();
    task(scene);
    scene.load_meter_.RecordRead(scene.runtime_.clock.ThreadCpuTime() - before);
  });
}

absl::StatusOr<grpc::ByteBuffer> HostedScene::Step(v1::Tick& tick,
                                                   const std::shared_ptr<TickSource>& source) {
  if (!engine_) return end_;
  if (source->HasEnded()) return CallEnded();
  if (absl::Status open = CheckOpening(tick); !open.ok()) return open;

  // Before the tick, so that a refusal leaves the scene as it was.
  const bool snapshot = tick.snapshot();
  const uint64_t answer_bytes =
      (tick.heartbeat() ? 0 : frame_bytes_) + (snapshot ? engine_->copy_bytes() : 0);
  const absl::StatusOr<Reservation> memory = Reservation::Take(
      quota_, Resource::kMemory, answer_bytes, ForMessage(answer_bytes, Priority::kRunning));
  if (!memory.ok()) return memory.status();
  tick.clear_snapshot();

  absl::StatusOr<grpc::ByteBuffer> bytes;
  if (tick.heartbeat()) {
    v1::Frame heartbeat;
    heartbeat.set_number((*engine_)->last_number());
    heartbeat.set_heartbeat(true);
    bytes = EncodeFrame(heartbeat, snapshot, source->AnnouncesDrain());
  } else {
    bytes = Solve(tick, snapshot, source->AnnouncesDrain());
  }
  if (!bytes.ok()) return bytes;
  used_ = true;
  Renew();
  SetWriter(source);
  return bytes;
}

absl::Status HostedScene::CheckOpening(const v1::Tick& tick) const {
  const uint64_t last = (*engine_)->last_number();
  if (!OpensAScene(tick) || last == opened_at_) return absl::OkStatus();
  const bool retry = tick.number() == opened_at_ + 1 && tick.number() == last;
  return retry ? absl::OkStatus() : SceneExists(id_);
}

absl::StatusOr<grpc::ByteBuffer> HostedScene::Solve(const v1::Tick& tick, bool snapshot,
                                                    bool draining) {
  const ServerClock& clock = runtime_.clock;
  const SteadyClock::time_point start = clock.Now();
  const std::chrono::nanoseconds cpu_before = clock.ThreadCpuTime();
  const absl::StatusOr<const v1::Frame*> frame = engine_->Step(tick);
  if (!frame.ok()) return frame.status();
  const SteadyClock::time_point solved = clock.Now();
  absl::StatusOr<grpc::ByteBuffer> bytes = EncodeFrame(**frame, snapshot, draining);
  const SteadyClock::time_point encoded = clock.Now();
  frame_bytes_ = (*frame)->GetCachedSize();
  load_meter_.RecordTick(encoded - start, clock.ThreadCpuTime() - cpu_before);

  Metrics& metrics = runtime_.metrics;
  metrics.solve_seconds.Observe(Seconds(solved - start).count());
  metrics.encode_seconds.Observe(Seconds(encoded - solved).count());
  metrics.CountTick((*engine_)->stats(), **frame);
  UpdateInfo(!tick.rigs().empty() || tick.has_ground() || !tick.remove_ground().empty());
  return bytes;
}

absl::StatusOr<grpc::ByteBuffer> HostedScene::EncodeFrame(const v1::Frame& frame, bool snapshot,
                                                          bool draining) const {
  if (!snapshot && !draining) return Encode(frame);
  v1::Frame more;
  more.set_draining(draining);
  if (snapshot) {
    absl::StatusOr<std::string> saved = (*engine_)->Snapshot();
    if (!saved.ok()) return saved.status();
    more.set_snapshot(*std::move(saved));
  }
  return Encode(frame, &more);
}

absl::StatusOr<grpc::ByteBuffer> HostedScene::ReadLarge(
    absl::FunctionRef<absl::StatusOr<grpc::ByteBuffer>(const Scene&)> read) const {
  if (!engine_) return end_;
  const absl::StatusOr<Reservation> memory =
      Reservation::Take(quota_, Resource::kMemory, engine_->copy_bytes());
  if (!memory.ok()) return memory.status();
  return read(**engine_);
}

absl::Status HostedScene::Replace(MeteredScene engine) {
  if (!engine_) return end_;
  engine_.emplace(std::move(engine));
  used_ = true;
  UpdateInfo(/*description_changed=*/true);
  Renew();
  if (const std::shared_ptr<TickSource> writer = std::exchange(writer_, {}).lock()) {
    writer->End(absl::AbortedError(absl::StrFormat(
        "taken-over: scene %s was restored to tick %d; go on from there on a new stream",
        Quoted(id_), (*engine_)->last_number())));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::WatchResponse> HostedScene::Sample(const v1::WatchRequest& request,
                                                      uint64_t& description_seen,
                                                      Reservation& memory) const {
  if (!engine_) return end_;
  const bool describe =
      std::exchange(description_seen, description_revision_) != description_revision_;
  if (describe) {
    absl::Status added = memory.Add((*engine_)->memory_bytes(), Priority::kGrowth);
    if (!added.ok()) return added;
  }
  return WatchScene(**engine_, request, describe);
}

bool HostedScene::HasWriter() const {
  const std::shared_ptr<TickSource> writer = writer_.lock();
  return writer != nullptr && !writer->HasEnded();
}

void HostedScene::Close(absl::Status reason) {
  if (!engine_) return;
  runtime_.metrics.sessions.Decrement(static_cast<double>((*engine_)->session_count()));
  engine_.reset();
  end_ = std::move(reason);
  closed_ = true;
  ++revision_;
  load_meter_.End();
  if (const std::shared_ptr<TickSource> writer = writer_.lock()) writer->End(end_);
}

void HostedScene::SetWriter(const std::shared_ptr<TickSource>& source) {
  const std::shared_ptr<TickSource> before = std::exchange(writer_, source).lock();
  if (before == nullptr || before == source) return;
  before->End(absl::AbortedError(absl::StrFormat(
      "taken-over: another call now writes to scene %s; a scene has one writer", Quoted(id_))));
}

void HostedScene::UpdateInfo(bool description_changed) {
  constexpr uint64_t kLargeBytes = 8 << 20;
  const Scene& engine = **engine_;
  large_ = engine.memory_bytes() > kLargeBytes;
  const std::lock_guard lock(info_mutex_);
  runtime_.metrics.sessions.Increment(static_cast<double>(engine.session_count()) -
                                      static_cast<double>(info_.session_count()));
  info_.set_last_number(engine.last_number());
  info_.set_session_count(engine.session_count());
  ++revision_;
  if (!description_changed) return;
  ++description_revision_;
  info_.clear_rigs();
  for (std::string& name : engine.RigNames()) info_.add_rigs(std::move(name));
  lease_ = LeaseOf(engine.settings(), runtime_.options);
}

bool OpensAScene(const v1::Tick& tick) { return tick.has_open() || !tick.restore().empty(); }

absl::Status SceneExists(const std::string& id) {
  return absl::AlreadyExistsError(absl::StrFormat(
      "scene-exists: there is already a scene %s; name it without creating it, delete it, or "
      "choose another id",
      Quoted(id)));
}

}  // namespace sinew

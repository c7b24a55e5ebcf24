#include "server/scenes/hosted_scene.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "server/transport/status.h"
#include "solvers/base/text.h"
#include "solvers/format/fields.h"

namespace sinew {
namespace {

using Seconds = std::chrono::duration<double>;

SteadyClock::duration LeaseOf(const v1::Scene& scene, const ServerOptions& options) {
  const Seconds wanted = scene.has_lease_seconds() ? Seconds(scene.lease_seconds()) : options.lease;
  return std::chrono::round<SteadyClock::duration>(
      std::min(wanted, Seconds(options.limits.lease_seconds)));
}

absl::Status TakenOver(const std::string& id) {
  return absl::AbortedError(absl::StrFormat(
      "taken-over: another call now writes to scene %s; a scene has one writer", Quoted(id)));
}

// The server's own fields of a frame, serialised. Most frames have none.
std::string TakeNotices(const TickSource& source, WriterHold& hold) {
  const bool draining = source.AnnouncesDrain();
  if (!draining && !hold.placement) return "";
  v1::Frame notices;
  notices.set_draining(draining);
  if (hold.placement) *notices.mutable_placement() = *std::exchange(hold.placement, {});
  return notices.SerializeAsString();
}

}  // namespace

HostedScene::HostedScene(Runtime runtime, TenantQuota& quota, std::string id, Lineage lineage,
                         std::shared_ptr<MeteredScene> engine, bool admitted)
    : runtime_(runtime),
      quota_(quota),
      id_(std::move(id)),
      identity_(lineage.identity()),
      strand_(std::make_shared<Strand>(runtime.workers)),
      load_meter_(runtime.options, runtime.clock, quota),
      admitted_(admitted),
      engine_(std::move(engine)),
      lineage_(std::move(lineage)) {
  used_ = lineage_.has_opened_at();  // It comes from the store.
  if (!used_) lineage_.set_opened_at(engine_->scene().last_number());
  info_.set_id(id_);
  info_.set_identity(identity_);
  UpdateInfo(/*description_changed=*/true);
}

Lineage HostedScene::lineage() const {
  const std::lock_guard lock(mutex_);
  return lineage_;
}

v1::SceneInfo HostedScene::Info() const {
  const std::lock_guard lock(mutex_);
  return info_;
}

SceneCosts HostedScene::Costs() const {
  const double cpu_share = load_meter_.load();
  const std::lock_guard lock(mutex_);
  return {cpu_share, engine_ == nullptr ? 0 : engine_->charged_bytes()};
}

uint64_t HostedScene::held_bytes() const {
  const std::lock_guard lock(mutex_);
  return engine_ == nullptr ? 0 : engine_->held_bytes();
}

bool HostedScene::HasWriter() const {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<TickSource> writer = writer_.lock();
  lock.unlock();
  return writer != nullptr && !writer->HasEnded();
}

absl::StatusOr<bool> HostedScene::Claim(const v1::Claim& claim) {
  const std::lock_guard lock(mutex_);
  if (claim.epoch() < lineage_.epoch()) return Superseded(id_);
  if (lineage_.taken_over()) return TakenOver(id_);
  lineage_.set_epoch(claim.epoch());
  return !claim.has_answered() || (!ticking_ && info_.last_number() == claim.answered());
}

void HostedScene::Shut(absl::Status reason, bool keep_contents) {
  std::unique_lock lock(mutex_);
  end_.Update(std::move(reason));
  if (engine_ != nullptr && !keep_contents) engine_->Stop();
  const std::shared_ptr<TickSource> writer = writer_.lock();
  reason = end_;
  lock.unlock();
  if (writer != nullptr) writer->End(reason);
}

void HostedScene::Dispatch(const WorkQueue& queue, std::function<void(HostedScene&)> task) {
  strand_->Run(queue, [self = shared_from_this(), task = std::move(task)] {
    const Workers::Billing billing(&self->load_meter_.busy());
    task(*self);
  });
}

void HostedScene::DispatchRead(std::function<void(HostedScene&)> task) {
  Dispatch(QueueForReads(), [task = std::move(task)](HostedScene& scene) {
    const std::chrono::nanoseconds before = scene.runtime_.clock.ThreadCpuTime();
    task(scene);
    scene.load_meter_.RecordRead(scene.runtime_.clock.ThreadCpuTime() - before);
  });
}

absl::StatusOr<Reply> HostedScene::Step(v1::Tick& tick, const std::shared_ptr<TickSource>& source,
                                        WriterHold& hold) {
  if (absl::Status allowed = BeginTick(hold); !allowed.ok()) return allowed;
  const bool moves = tick.snapshot() && source->is_stream() && source->AnnouncesDrain();
  absl::StatusOr<Reply> reply = source->HasEnded() ? CallEnded() : Serve(tick, *source, hold);
  if (reply.ok()) saved_to_move_ = moves;
  EndTick(reply.ok() ? source : nullptr, hold);
  if (!reply.ok()) return Explained(reply.status());
  return reply;
}

absl::Status HostedScene::BeginTick(const WriterHold& hold) {
  const std::lock_guard lock(mutex_);
  if (!end_.ok()) return end_;
  if (hold.epoch != 0 && hold.epoch < lineage_.epoch()) return Superseded(id_);
  if (hold.epoch != 0 && lineage_.taken_over()) return TakenOver(id_);
  ticking_ = true;
  return absl::OkStatus();
}

void HostedScene::EndTick(const std::shared_ptr<TickSource>& accepted, const WriterHold& hold) {
  std::unique_lock lock(mutex_);
  ticking_ = false;
  if (accepted == nullptr) return;
  used_ = true;
  Renew();
  if (hold.epoch == 0 && !identity_.empty()) lineage_.set_taken_over(true);
  const std::shared_ptr<TickSource> before = std::exchange(writer_, accepted).lock();
  const absl::Status end = end_;
  lock.unlock();
  if (!end.ok() && accepted->is_stream()) accepted->End(end);
  if (before != nullptr && before != accepted)
    before->End(hold.epoch != 0 ? Superseded(id_) : TakenOver(id_));
}

absl::StatusOr<Reply> HostedScene::Serve(v1::Tick& tick, const TickSource& source,
                                         WriterHold& hold) {
  if (absl::Status open = CheckOpening(tick); !open.ok()) return open;
  // Only its first tick shows what a scene costs, so a burst is admitted one first tick at a time.
  if (!admitted_ && !tick.heartbeat()) {
    if (absl::Status load = quota_.CheckLoad(); !load.ok()) return load;
  }

  // Before the tick, so that a refusal leaves the scene as it was.
  const bool snapshot = tick.snapshot();
  tick.clear_snapshot();
  absl::StatusOr<Room> room = snapshot ? engine_->RoomToSave() : engine_->TakeRoom();
  if (!room.ok()) return room.status();
  const uint64_t expected = tick.heartbeat() ? 0 : frame_bytes_;
  if (absl::Status added = room->memory.Add(expected, ForMessage(expected, Priority::kRunning));
      !added.ok()) {
    return added;
  }

  std::string notices = TakeNotices(source, hold);
  if (tick.heartbeat()) {
    v1::Frame heartbeat;
    heartbeat.set_number(engine_->scene().last_number());
    heartbeat.set_heartbeat(true);
    return EncodeFrame(heartbeat, std::move(notices), snapshot, *std::move(room));
  }

  const ServerClock& clock = runtime_.clock;
  const SteadyClock::time_point start = clock.Now();
  std::optional<std::chrono::nanoseconds> cpu;
  if (load_meter_.WantsCpuTime()) cpu = clock.ThreadCpuTime();
  const absl::StatusOr<const v1::Frame*> frame = engine_->Step(tick);
  if (!frame.ok()) return frame.status();
  const SteadyClock::time_point solved = clock.Now();
  absl::StatusOr<Reply> reply =
      EncodeFrame(**frame, std::move(notices), snapshot, *std::move(room));
  const SteadyClock::time_point encoded = clock.Now();
  frame_bytes_ = (*frame)->GetCachedSize();
  admitted_ = true;
  if (cpu) cpu = clock.ThreadCpuTime() - *cpu;
  load_meter_.RecordTick(encoded - start, cpu, engine_->scene().session_count());
  if (!std::exchange(solved_, true) && source.is_stream()) {
    load_meter_.Presume(engine_->first_solve(), Seconds(tick.has_dt() ? tick.dt() : 1.0 / 60));
  }

  Metrics& metrics = runtime_.metrics;
  metrics.solve_seconds.Observe(Seconds(solved - start).count());
  metrics.encode_seconds.Observe(Seconds(encoded - solved).count());
  metrics.CountTick(engine_->scene().stats(), **frame);
  UpdateInfo(!tick.rigs().empty() || tick.has_ground() || !tick.remove_ground().empty());
  return reply;
}

absl::Status HostedScene::CheckOpening(const v1::Tick& tick) const {
  if (!OpensAScene(tick)) return absl::OkStatus();
  const uint64_t last = engine_->scene().last_number();
  const uint64_t opened_at = lineage().opened_at();
  const bool retry = tick.number() == opened_at + 1 && tick.number() == last;
  return last == opened_at || retry ? absl::OkStatus() : SceneExists(id_);
}

absl::StatusOr<Reply> HostedScene::EncodeFrame(const v1::Frame& frame, std::string notices,
                                               bool snapshot, Room room) const {
  Attachment attachment = {.head = std::move(notices)};
  if (snapshot) {
    absl::StatusOr<std::string> saved = engine_->scene().Snapshot();
    if (!saved.ok()) return saved.status();
    attachment.head += FieldHead(v1::Frame::kSnapshotFieldNumber, saved->size());
    attachment.bytes = *std::move(saved);
  }
  return Encode(frame, std::move(room), std::move(attachment));
}

absl::StatusOr<HostedScene::Reading<std::string>> HostedScene::Save(bool refusable) {
  if (engine_ == nullptr) return CheckOpen();
  absl::StatusOr<Room> room = engine_->RoomToSave(refusable);
  if (!room.ok()) return room.status();
  absl::StatusOr<std::string> snapshot = engine_->scene().Snapshot();
  if (!snapshot.ok()) return Explained(snapshot.status());
  return {{*std::move(snapshot), *std::move(room)}};
}

absl::Status HostedScene::Replace(std::shared_ptr<MeteredScene> engine) {
  const uint64_t number = engine->scene().last_number();
  std::unique_lock lock(mutex_);
  if (!end_.ok()) return end_;
  engine_.swap(engine);
  lineage_.set_taken_over(!identity_.empty());
  const std::shared_ptr<TickSource> writer = std::exchange(writer_, {}).lock();
  lock.unlock();
  used_ = true;
  UpdateInfo(/*description_changed=*/true);
  Renew();
  if (writer != nullptr) {
    writer->End(absl::AbortedError(absl::StrFormat(
        "taken-over: scene %s was restored to tick %d; go on from there on a new stream",
        Quoted(id_), number)));
  }
  return absl::OkStatus();
}

absl::Status HostedScene::CheckOpen() const {
  const std::lock_guard lock(mutex_);
  return end_;
}

absl::Status HostedScene::Explained(const absl::Status& failure) const {
  const absl::Status end = absl::IsCancelled(failure) ? CheckOpen() : absl::OkStatus();
  return end.ok() ? failure : end;
}

void HostedScene::Close() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<MeteredScene> engine = std::move(engine_);
  if (engine == nullptr) return;
  runtime_.metrics.sessions.Decrement(static_cast<double>(info_.session_count()));
  lock.unlock();
  closed_ = true;
  ++revision_;
  load_meter_.End();
}

void HostedScene::UpdateInfo(bool description_changed) {
  constexpr uint64_t kLargeBytes = 8 << 20;
  const Scene& scene = engine_->scene();
  large_ = engine_->held_bytes() > kLargeBytes;
  const std::lock_guard lock(mutex_);
  runtime_.metrics.sessions.Increment(static_cast<double>(scene.session_count()) -
                                      static_cast<double>(info_.session_count()));
  info_.set_last_number(scene.last_number());
  info_.set_session_count(scene.session_count());
  ++revision_;
  if (!description_changed) return;
  ++description_revision_;
  info_.clear_rigs();
  for (std::string& name : scene.RigNames()) info_.add_rigs(std::move(name));
  lease_ = LeaseOf(scene.settings(), runtime_.options);
}

bool OpensAScene(const v1::Tick& tick) { return tick.has_open() || !tick.restore().empty(); }

absl::Status SceneExists(const std::string& id) {
  return absl::AlreadyExistsError(absl::StrFormat(
      "scene-exists: there is already a scene %s; name it without creating it, delete it, or "
      "choose another id",
      Quoted(id)));
}

absl::Status Superseded(const std::string& id) {
  return absl::UnavailableError(absl::StrFormat(
      "superseded: the writer of scene %s has come back with a higher epoch; use that call",
      Quoted(id)));
}

}  // namespace sinew

#include "server/hosted_scene.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "server/status.h"
#include "server/wire.h"
#include "solvers/core/text.h"
#include "solvers/scene/look.h"

namespace sinew {

HostedScene::HostedScene(Runtime runtime, std::string id, Opening opening,
                         std::unique_ptr<Scene> engine)
    : runtime_(runtime),
      id_(std::move(id)),
      opening_(opening),
      opened_at_(engine->last_number()),
      strand_(std::make_shared<Strand>(runtime.pool)),
      engine_(std::move(engine)) {
  info_.set_id(id_);
  UpdateInfo(/*description_changed=*/true);
}

v1::SceneInfo HostedScene::Info() const {
  const std::lock_guard lock(info_mutex_);
  return info_;
}

void HostedScene::InTurn(std::function<void(HostedScene&)> task) {
  strand_->Run([self = shared_from_this(), task = std::move(task)] { task(*self); });
}

absl::StatusOr<grpc::ByteBuffer> HostedScene::Step(const v1::Tick& tick,
                                                   const std::shared_ptr<TickSource>& source) {
  if (engine_ == nullptr) return Deleted();
  if (source->HasEnded()) return CallEnded();
  if (OpensAScene(tick) && engine_->last_number() != opened_at_) {
    const bool retry = tick.number() == opened_at_ + 1 && engine_->last_number() == tick.number();
    if (!retry) return SceneExists(id_);
  }

  Metrics& metrics = runtime_.metrics;
  Stopwatch watch;
  const absl::StatusOr<const v1::Frame*> frame = engine_->Step(tick);
  if (!frame.ok()) return frame.status();
  const double solve_seconds = watch.Lap();
  absl::StatusOr<grpc::ByteBuffer> bytes = Encode(**frame);
  const double encode_seconds = watch.Lap();
  quick_ =
      std::chrono::duration<double>(solve_seconds + encode_seconds) < runtime_.options.quick_tick;

  metrics.solve_seconds.Observe(solve_seconds);
  metrics.encode_seconds.Observe(encode_seconds);
  metrics.CountTick(engine_->stats(), **frame);
  UpdateInfo(!tick.rigs().empty() || tick.has_ground() || !tick.remove_ground().empty());
  HandTo(source);
  return bytes;
}

absl::StatusOr<v1::GetSceneResponse> HostedScene::Describe() const {
  if (engine_ == nullptr) return Deleted();
  v1::GetSceneResponse response;
  *response.mutable_info() = Info();
  *response.mutable_scene() = engine_->Describe();
  response.mutable_scene()->set_id(id_);
  return response;
}

absl::StatusOr<v1::InspectSceneResponse> HostedScene::Inspect(
    const v1::InspectSceneRequest& request) const {
  if (engine_ == nullptr) return Deleted();
  const auto& ids = request.sessions();
  absl::StatusOr<v1::Frame> frame =
      engine_->Inspect(request.output(), {ids.data(), static_cast<size_t>(ids.size())});
  if (!frame.ok()) return frame.status();
  v1::InspectSceneResponse response;
  *response.mutable_frame() = *std::move(frame);
  return response;
}

absl::StatusOr<v1::RaycastResponse> HostedScene::Raycast(const v1::RaycastRequest& request) const {
  if (engine_ == nullptr) return Deleted();
  return engine_->Raycast(request);
}

absl::StatusOr<v1::SnapshotResponse> HostedScene::Snapshot() const {
  if (engine_ == nullptr) return Deleted();
  absl::StatusOr<std::string> snapshot = engine_->Snapshot();
  if (!snapshot.ok()) return snapshot.status();
  v1::SnapshotResponse response;
  response.set_snapshot(*std::move(snapshot));
  response.set_last_number(engine_->last_number());
  return response;
}

absl::Status HostedScene::Replace(std::unique_ptr<Scene> engine) {
  if (engine_ == nullptr) return Deleted();
  engine_ = std::move(engine);
  UpdateInfo(/*description_changed=*/true);
  if (const std::shared_ptr<TickSource> writer = std::exchange(writer_, {}).lock()) {
    writer->End(absl::AbortedError(absl::StrFormat(
        "taken-over: scene %s was restored to tick %d; go on from there on a new stream",
        Quoted(id_), engine_->last_number())));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::WatchResponse> HostedScene::Look(const v1::WatchRequest& request,
                                                    uint64_t& description_seen) const {
  if (engine_ == nullptr) return Deleted();
  return LookAtScene(
      *engine_, request,
      std::exchange(description_seen, description_revision_) != description_revision_);
}

bool HostedScene::IsUnused() const {
  return engine_ != nullptr && engine_->last_number() == opened_at_;
}

void HostedScene::Close() {
  if (engine_ == nullptr) return;
  runtime_.metrics.sessions.Decrement(static_cast<double>(engine_->session_count()));
  engine_.reset();
  closed_ = true;
  ++revision_;
  if (const std::shared_ptr<TickSource> writer = writer_.lock()) writer->End(Deleted());
}

absl::Status HostedScene::Deleted() const {
  return absl::NotFoundError(absl::StrFormat("scene-deleted: scene %s was deleted", Quoted(id_)));
}

void HostedScene::HandTo(const std::shared_ptr<TickSource>& source) {
  const std::shared_ptr<TickSource> before = std::exchange(writer_, source).lock();
  if (before == nullptr || before == source) return;
  before->End(absl::AbortedError(absl::StrFormat(
      "taken-over: another call now writes to scene %s; a scene has one writer", Quoted(id_))));
}

void HostedScene::UpdateInfo(bool description_changed) {
  const std::lock_guard lock(info_mutex_);
  runtime_.metrics.sessions.Increment(static_cast<double>(engine_->session_count()) -
                                      static_cast<double>(info_.session_count()));
  info_.set_last_number(engine_->last_number());
  info_.set_session_count(engine_->session_count());
  ++revision_;
  if (description_changed) {
    ++description_revision_;
    info_.clear_rigs();
    for (std::string& name : engine_->RigNames()) info_.add_rigs(std::move(name));
  }
}

bool OpensAScene(const v1::Tick& tick) { return tick.has_open() || !tick.restore().empty(); }

absl::Status SceneExists(const std::string& id) {
  return absl::AlreadyExistsError(absl::StrFormat(
      "scene-exists: there is already a scene %s; name it without creating it, delete it, or "
      "choose another id",
      Quoted(id)));
}

}  // namespace sinew

#include "server/calls/watch_call.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "server/calls/tick_router.h"
#include "server/calls/watch_set.h"
#include "server/transport/status.h"
#include "solvers/scene/watch.h"

namespace sinew {
namespace {

constexpr double kUsualWatchHz = 30;
constexpr double kSlowestWatchHz = 0.01;
constexpr double kFastestWatchHz = 120;
// All the watchers together have at most one part in this many of a scene's time.
constexpr int kWatchersShare = 10;

}  // namespace

WatchCall::WatchCall(Runtime runtime, WatchSet& watches, Responder& responder, Caller caller,
                     Reservation permit)
    : runtime_(runtime),
      watches_(watches),
      responder_(responder),
      caller_(std::move(caller)),
      permit_(std::move(permit)) {}

void WatchCall::Start(SceneDirectory& scenes, grpc::ByteBuffer& request) {
  const std::shared_ptr<WatchCall> call = self_ = shared_from_this();
  responder_.ReportTo(*this);
  runtime_.metrics.received_bytes.Increment(static_cast<double>(request.Length()));
  absl::StatusOr<RawRequest> taken = RawRequest::Take(request, caller_.quota(), Priority::kRunning);
  if (absl::Status admitted = taken.ok() ? watches_.Add(call) : taken.status(); !admitted.ok()) {
    return Send(admitted);
  }
  raw_request_ = *std::move(taken);
  runtime_.workers.Post(TickRouter::QueueFor(raw_request_, caller_, nullptr),
                        [call, &scenes] { call->Open(scenes); });
}

void WatchCall::Open(SceneDirectory& scenes) {
  const absl::StatusOr<SceneName> name = ReadRequest();
  if (!name.ok()) return Send(name.status());
  scenes.Find(*name, nullptr,
              [self = shared_from_this()](absl::StatusOr<SceneDirectory::Found> found) {
                if (!found.ok()) return self->Send(found.status());
                if (found->taken_up) self->responder_.NoteTakenUp();
                self->scene_ = std::move(found->scene);
                self->Sample();
              });
}

absl::StatusOr<SceneName> WatchCall::ReadRequest() {
  TenantQuota& quota = caller_.quota();
  auto request = Decode<v1::WatchRequest>(raw_request_, quota);
  if (!request.ok()) return request.status();
  request_ = *std::move(request);

  if (std::max<uint64_t>(request_->sessions().size(), request_->max_sessions()) >
      quota.limits().watched_sessions) {
    return quota.Refuse(&ServerLimits::watched_sessions, "watch fewer");
  }
  const double hz = request_->has_max_rate_hz() ? request_->max_rate_hz() : kUsualWatchHz;
  const bool in_range = hz >= kSlowestWatchHz && hz <= kFastestWatchHz;  // Not for NaN.
  if (!in_range) {
    return absl::InvalidArgumentError("out-of-range: max_rate_hz: give a rate from 0.01 to 120");
  }
  period_ = std::chrono::ceil<SteadyClock::duration>(std::chrono::duration<double>(1 / hz));
  return NameFor(caller_, request_->id());
}

void WatchCall::Poll() {
  const SteadyClock::time_point now = runtime_.clock.Now();
  if (absl::Status token = caller_.CheckToken(); !token.ok()) End(std::move(token));
  const std::lock_guard lock(mutex_);
  if (phase_ == Phase::kWriting && now - writing_since_ > runtime_.options.write_timeout) {
    // A status would wait behind the answer that is stuck.
    writing_since_ = now;
    return responder_.Cancel();
  }
  if (phase_ != Phase::kIdle || scene_->revision() == revision_seen_) return;
  if (now < next_sample_ && !scene_->closed()) return;
  phase_ = Phase::kSampling;
  runtime_.workers.Post(WorkQueue::For(&caller_.quota(), WorkerClass::kLight),
                        [self = shared_from_this()] { self->Sample(); });
}

void WatchCall::Sample() {
  scene_->DispatchRead([this, self = shared_from_this()](HostedScene& hosted) {
    const SteadyClock::time_point start = runtime_.clock.Now();
    revision_seen_ = hosted.revision();
    const bool describe = description_seen_ != hosted.description_revision();
    description_seen_ = hosted.description_revision();
    auto sample =
        hosted.Read([&](const Scene& scene) { return WatchScene(scene, *request_, describe); });
    const SteadyClock::duration cost = runtime_.clock.Now() - start;
    next_sample_ = start + std::max(period_, cost * kWatchersShare * watches_.count());
    if (!sample.ok()) return Send(sample.status());
    // Serialising does not need the scene's strand.
    runtime_.workers.Post(hosted.QueueForReads(),
                          [self, read = std::make_shared<HostedScene::Reading<v1::WatchResponse>>(
                                     *std::move(sample))]() mutable {
                            absl::StatusOr<Reply> answer =
                                Encode(read->message, std::move(read->room));
                            read.reset();
                            self->Send(std::move(answer));
                          });
  });
}

void WatchCall::Send(absl::StatusOr<Reply> answer) {
  std::unique_lock lock(mutex_);
  if (!end_ && !answer.ok()) end_ = answer.status();
  if (end_) {
    lock.unlock();
    return IdleOrFinish();
  }
  phase_ = Phase::kWriting;
  writing_since_ = runtime_.clock.Now();
  lock.unlock();
  runtime_.metrics.sent_bytes.Increment(static_cast<double>(answer->bytes.Length()));
  outgoing_room_ = std::move(answer->room);
  responder_.Send(answer->bytes);
}

void WatchCall::IdleOrFinish() {
  std::unique_lock lock(mutex_);
  phase_ = end_ ? Phase::kFinished : Phase::kIdle;
  if (!end_) return;
  const absl::Status status = *end_;
  lock.unlock();
  responder_.Finish(status);
}

void WatchCall::End(absl::Status reason) {
  std::unique_lock lock(mutex_);
  if (end_) return;
  end_ = std::move(reason);
  // Otherwise the sample or the write that is running finishes the call.
  if (phase_ != Phase::kIdle) return;
  phase_ = Phase::kFinished;
  lock.unlock();
  IdleOrFinish();
}

void WatchCall::OnSent(bool ok) {
  outgoing_room_ = {};
  if (!ok) End(CallEnded());
  IdleOrFinish();
}

void WatchCall::OnCancel() { End(CallEnded()); }

void WatchCall::OnDone() {
  permit_.Set(0);
  watches_.Remove(self_);
  self_.reset();
}

}  // namespace sinew

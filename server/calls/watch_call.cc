#include "server/calls/watch_call.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "server/calls/tick_router.h"
#include "server/calls/watch_set.h"
#include "server/transport/status.h"
#include "server/transport/wire.h"

namespace sinew {
namespace {

constexpr double kUsualWatchHz = 30;
constexpr double kSlowestWatchHz = 0.01;
constexpr double kFastestWatchHz = 120;
// All the watchers together have at most one part in this many of a scene's time.
constexpr int kWatchersShare = 10;

}  // namespace

WatchCall::WatchCall(Runtime runtime, WatchSet& watches, grpc::CallbackServerContext& context,
                     Caller caller, Reservation permit)
    : runtime_(runtime),
      watches_(watches),
      context_(context),
      caller_(std::move(caller)),
      permit_(std::move(permit)),
      buffer_(caller_.quota(), Resource::kMemory) {}

RawWatchReactor* WatchCall::Start(const SceneTable& scenes, const grpc::ByteBuffer& request) {
  const std::shared_ptr<WatchCall> call = self_ = shared_from_this();
  runtime_.metrics.received_bytes.Increment(static_cast<double>(request.Length()));
  if (absl::Status admitted = watches_.Add(call); !admitted.ok()) {
    Send(admitted);
    return this;
  }
  runtime_.workers.Post(TickRouter::WorkerClassFor(request, nullptr), [call, &scenes, request] {
    if (absl::Status opened = call->Open(scenes, request); !opened.ok()) return call->Send(opened);
    call->Sample();
  });
  return this;
}

absl::Status WatchCall::Open(const SceneTable& scenes, grpc::ByteBuffer bytes) {
  TenantQuota& quota = caller_.quota();
  auto request = Decode<v1::WatchRequest>(bytes, quota);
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

  absl::StatusOr<std::shared_ptr<HostedScene>> scene = scenes.Find(caller_, request_->id());
  if (!scene.ok()) return scene.status();
  scene_ = *std::move(scene);
  return absl::OkStatus();
}

void WatchCall::Poll() {
  const SteadyClock::time_point now = runtime_.clock.Now();
  if (absl::Status token = caller_.CheckToken(); !token.ok()) End(std::move(token));
  const std::lock_guard lock(mutex_);
  if (phase_ == Phase::kWriting && now - writing_since_ > runtime_.options.write_timeout) {
    // A status would wait behind the answer that is stuck.
    writing_since_ = now;
    return context_.TryCancel();
  }
  if (phase_ != Phase::kIdle || scene_->revision() == revision_seen_) return;
  if (now < next_sample_ && !scene_->closed()) return;
  phase_ = Phase::kSampling;
  runtime_.workers.Post(WorkerClass::kLight, [self = shared_from_this()] { self->Sample(); });
}

void WatchCall::Sample() {
  scene_->DispatchRead([this, self = shared_from_this()](const HostedScene& scene) {
    const SteadyClock::time_point start = runtime_.clock.Now();
    revision_seen_ = scene.revision();
    const auto response = std::make_shared<absl::StatusOr<v1::WatchResponse>>(
        scene.Sample(*request_, description_seen_, buffer_));
    const SteadyClock::duration cost = runtime_.clock.Now() - start;
    next_sample_ = start + std::max(period_, cost * kWatchersShare * watches_.count());
    // Serialising does not need the scene's strand.
    runtime_.workers.Post(scene.class_for_reads(), [self, response] { self->Send(*response); });
  });
}

void WatchCall::Send(const absl::StatusOr<v1::WatchResponse>& response) {
  absl::StatusOr<grpc::ByteBuffer> bytes = response.ok() ? Encode(*response) : response.status();
  std::unique_lock lock(mutex_);
  if (!end_ && !bytes.ok()) end_ = bytes.status();
  if (end_) {
    lock.unlock();
    return IdleOrFinish();
  }
  phase_ = Phase::kWriting;
  writing_since_ = runtime_.clock.Now();
  lock.unlock();
  runtime_.metrics.sent_bytes.Increment(static_cast<double>(bytes->Length()));
  buffer_.Set(bytes->Length());
  outgoing_.Swap(&*bytes);
  StartWrite(&outgoing_);
}

void WatchCall::IdleOrFinish() {
  std::unique_lock lock(mutex_);
  phase_ = end_ ? Phase::kFinished : Phase::kIdle;
  if (!end_) return;
  const grpc::Status status = ToGrpc(*end_);
  lock.unlock();
  Finish(status);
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

void WatchCall::OnWriteDone(bool ok) {
  outgoing_.Clear();
  buffer_.Set(0);
  if (!ok) End(CallEnded());
  IdleOrFinish();
}

void WatchCall::OnCancel() { End(CallEnded()); }

void WatchCall::OnDone() {
  permit_.Set(0);
  buffer_.Set(0);
  watches_.Remove(self_);
  self_.reset();
}

}  // namespace sinew

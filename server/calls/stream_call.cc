#include "server/calls/stream_call.h"

#include <utility>

#include "server/monitoring/log.h"
#include "server/transport/status.h"
#include "server/transport/wire.h"

namespace sinew {

StreamCall::StreamCall(Runtime runtime, TickRouter& router, StreamSet& streams,
                       grpc::CallbackServerContext& context, Caller caller, Reservation permit)
    : runtime_(runtime),
      router_(router),
      streams_(streams),
      context_(context),
      caller_(std::move(caller)),
      permit_(std::move(permit)),
      buffers_(caller_.quota(), Resource::kMemory) {}

RawStreamReactor* StreamCall::Start() {
  self_ = shared_from_this();
  absl::Status admitted = streams_.Add(self_);
  std::unique_lock lock(mutex_);
  if (!admitted.ok()) Stop(std::move(admitted));
  Advance(std::move(lock));
  return this;
}

void StreamCall::Answer(absl::StatusOr<grpc::ByteBuffer> answer) {
  std::unique_lock lock(mutex_);
  solving_ = false;
  solving_bytes_ = 0;
  if (!answer.ok()) {
    Stop(answer.status());
  } else if (!output_broken_) {
    frames_.emplace_back().Swap(&*answer);
  }
  Advance(std::move(lock));
}

void StreamCall::End(absl::Status reason) {
  std::unique_lock lock(mutex_);
  Stop(std::move(reason));
  Advance(std::move(lock));
}

bool StreamCall::HasEnded() const {
  const std::lock_guard lock(mutex_);
  return end_.has_value();
}

bool StreamCall::AnnouncesDrain() const {
  return runtime_.drain.begun() && runtime_.clock.Now() >= announce_drain_at_.load();
}

void StreamCall::Poll(SteadyClock::time_point now) {
  if (absl::Status token = caller_.CheckToken(); !token.ok()) End(std::move(token));
  std::unique_lock lock(mutex_);
  // While a tick is being solved, the scene is its to set, and the lease its to renew.
  if (!end_ && !solving_ && scene_ != nullptr) scene_->Renew();
  const bool stalled = writing_since_ && now - *writing_since_ > runtime_.options.write_timeout;
  if (!stalled || output_broken_) return;
  // A status would wait behind the frame that is stuck.
  cancel_wanted_ = true;
  output_broken_ = true;
  frames_.clear();
  Stop(absl::CancelledError("cancelled: the client stopped reading"));
  Advance(std::move(lock));
}

void StreamCall::OnReadDone(bool ok) {
  std::unique_lock lock(mutex_);
  reading_ = false;
  input_closed_ = !ok;
  if (ok && !end_) {
    runtime_.metrics.received_bytes.Increment(static_cast<double>(incoming_.Length()));
    if (absl::Status memory = MakeRoomFor(incoming_); memory.ok()) {
      ticks_.emplace_back().bytes.Swap(&incoming_);
      SolveInlineIfQuick(lock);
    } else {
      incoming_.Clear();
      Stop(std::move(memory));
    }
  }
  Advance(std::move(lock));
}

void StreamCall::OnWriteDone(bool ok) {
  outgoing_.Clear();
  std::unique_lock lock(mutex_);
  writing_since_.reset();
  writing_bytes_ = 0;
  if (!ok) {
    output_broken_ = true;
    frames_.clear();
    Stop(absl::CancelledError("cancelled: a frame could not be sent"));
  }
  Advance(std::move(lock));
}

void StreamCall::OnCancel() { End(CallEnded()); }

void StreamCall::OnDone() { self_.reset(); }

size_t StreamCall::InFlight() const {
  return ticks_.size() + (solving_ ? 1 : 0) + frames_.size() + (writing_since_ ? 1 : 0);
}

// Small ticks are counted afterwards, with the rest.
absl::Status StreamCall::MakeRoomFor(const grpc::ByteBuffer& tick) {
  if (tick.Length() <= kSmallMessageBytes) return absl::OkStatus();
  counted_bytes_ += tick.Length();
  return buffers_.Add(tick.Length(), Priority::kRunning);
}

void StreamCall::CountBuffers() {
  size_t bytes = solving_bytes_ + writing_bytes_;
  for (const RawRequest& tick : ticks_) bytes += tick.bytes.Length();
  for (const grpc::ByteBuffer& frame : frames_) bytes += frame.Length();
  if (std::exchange(counted_bytes_, bytes) != bytes) buffers_.Set(bytes);
}

void StreamCall::TakeNextTick() {
  solving_ = true;
  solving_tick_ = ticks_.front();
  solving_bytes_ = solving_tick_.bytes.Length();
  ticks_.pop_front();
}

// gRPC keeps the call alive until the reaction returns.
void StreamCall::SolveInlineIfQuick(std::unique_lock<std::mutex>& lock) {
  if (InFlight() > 1) return;
  const std::unique_lock inline_lock = router_.TryRunInline(ticks_.front(), scene_.get());
  if (!inline_lock) return;
  TakeNextTick();
  solving_tick_.on_transport = true;
  lock.unlock();
  router_.Submit(solving_tick_, shared_from_this(), scene_);
  lock.lock();
}

void StreamCall::Stop(absl::Status reason) {
  if (!end_) end_ = std::move(reason);
  ticks_.clear();
}

// gRPC may react before a call into it returns, so it is called without the lock. One thread at a
// time does so, which keeps anything from following Finish; it picks up what others leave.
void StreamCall::Advance(std::unique_lock<std::mutex> lock) {
  if (std::exchange(advancing_, true)) return;
  for (Action action = TakeNextAction(); action != Action::kNone; action = TakeNextAction()) {
    lock.unlock();
    Perform(action);
    lock.lock();
  }
  advancing_ = false;
  CountBuffers();
}

StreamCall::Action StreamCall::TakeNextAction() {
  if (finished_) return Action::kNone;
  if (std::exchange(cancel_wanted_, false)) return Action::kCancel;

  // A frame cannot be refused once it is made, so large ones are not made far ahead.
  const bool backed_up = !frames_.empty() && frames_.back().Length() > kSmallMessageBytes;
  if (!solving_ && !ticks_.empty() && !backed_up) {
    TakeNextTick();
    return Action::kSolve;
  }
  if (!writing_since_ && !frames_.empty()) {
    writing_since_ = runtime_.clock.Now();
    outgoing_.Swap(&frames_.front());
    frames_.pop_front();
    writing_bytes_ = outgoing_.Length();
    return Action::kWrite;
  }

  const size_t in_flight = InFlight();
  if (end_ || input_closed_) {
    if (in_flight > 0) return Action::kNone;
    finished_ = true;
    Stop(absl::OkStatus());
    return Action::kFinish;
  }
  if (!reading_ && in_flight < runtime_.options.limits.ticks_in_flight) {
    reading_ = true;
    return Action::kRead;
  }
  return Action::kNone;
}

void StreamCall::Perform(Action action) {
  switch (action) {
    case Action::kNone:
      return;
    case Action::kCancel:
      runtime_.metrics.streams_stalled.Increment();
      Log(LogLevel::kWarning, "stalled",
          {{"peer", context_.peer()}, {"tenant", caller_.quota().tenant()}});
      // A frozen client's write ends only with its connection, which is too long to hold a permit.
      permit_.Set(0);
      return context_.TryCancel();
    case Action::kSolve:
      return runtime_.workers.Post(TickRouter::WorkerClassFor(solving_tick_.bytes, scene_.get()),
                                   [self = shared_from_this()] {
                                     self->router_.Submit(self->solving_tick_, self, self->scene_);
                                   });
    case Action::kWrite:
      runtime_.metrics.sent_bytes.Increment(static_cast<double>(outgoing_.Length()));
      return StartWrite(&outgoing_);
    case Action::kRead:
      return StartRead(&incoming_);
    case Action::kFinish:
      return FinishCall();
  }
}

// All of it is done before the client can learn of the end, and so open another or ask why.
void StreamCall::FinishCall() {
  if (scene_ != nullptr) scene_->Renew();
  permit_.Set(0);
  streams_.Remove(shared_from_this());
  const grpc::Status end = ToGrpc(*end_);
  runtime_.stream_errors.Keep(context_, caller_.quota(), end);
  Finish(end);
}

}  // namespace sinew

#include "server/calls/stream_call.h"

#include <utility>

#include "server/monitoring/log.h"
#include "server/transport/status.h"

namespace sinew {

StreamCall::StreamCall(Runtime runtime, TickRouter& router, StreamSet& streams,
                       grpc::CallbackServerContext& context, Caller caller, Reservation permit)
    : runtime_(runtime),
      router_(router),
      streams_(streams),
      context_(context),
      caller_(std::move(caller)),
      permit_(std::move(permit)) {}

RawStreamReactor* StreamCall::Start() {
  self_ = shared_from_this();
  absl::Status admitted = streams_.Add(self_);
  std::unique_lock lock(mutex_);
  if (!admitted.ok()) Stop(std::move(admitted));
  Advance(std::move(lock));
  return this;
}

void StreamCall::Answer(absl::StatusOr<Reply> answer) {
  std::unique_lock lock(mutex_);
  solving_ = false;
  if (!answer.ok()) {
    Stop(answer.status());
  } else if (!output_broken_) {
    frames_.push_back(*std::move(answer));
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
  if (!end_ && !solving_ && served_.scene != nullptr) served_.scene->Renew();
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
    if (auto tick = RawRequest::Take(incoming_, caller_.quota(), Priority::kRunning); tick.ok()) {
      if (!SolveInlineIfQuick(*tick, lock)) ticks_.push_back(*std::move(tick));
    } else {
      Stop(tick.status());
    }
  }
  Advance(std::move(lock));
}

void StreamCall::OnWriteDone(bool ok) {
  outgoing_ = {};
  std::unique_lock lock(mutex_);
  writing_since_.reset();
  writing_snapshot_ = false;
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

// gRPC keeps the call alive until the reaction returns. The last frame's write may still be open:
// gRPC often reports its end only after the next tick.
bool StreamCall::SolveInlineIfQuick(RawRequest& tick, std::unique_lock<std::mutex>& lock) {
  if (solving_ || !ticks_.empty() || !frames_.empty() || writing_snapshot_) return false;
  const std::unique_lock inline_lock = router_.TryRunInline(tick, served_.scene.get());
  if (!inline_lock) return false;
  solving_ = true;
  solving_tick_ = std::move(tick);
  solving_tick_.on_transport = true;
  // The caller writes the frame, by when another thread may solve.
  const bool holds_back = !std::exchange(advancing_, true);
  lock.unlock();
  runtime_.workers.RunHere(served_.scene->load_meter().QueueForTicks().flow,
                           [this] { router_.Submit(solving_tick_, shared_from_this(), served_); });
  lock.lock();
  if (holds_back) advancing_ = false;
  return true;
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
}

StreamCall::Action StreamCall::TakeNextAction() {
  if (finished_) return Action::kNone;
  if (std::exchange(cancel_wanted_, false)) return Action::kCancel;

  // A frame cannot be refused once it is made, so large ones are not made far ahead. A scene
  // has room for one snapshot at a time.
  const bool backed_up =
      writing_snapshot_ || (!frames_.empty() && frames_.back().bytes.Length() > kSmallMessageBytes);
  if (!solving_ && !ticks_.empty() && !backed_up) {
    solving_ = true;
    solving_tick_ = std::move(ticks_.front());
    ticks_.pop_front();
    return Action::kSolve;
  }
  if (!writing_since_ && !frames_.empty()) {
    writing_since_ = runtime_.clock.Now();
    outgoing_ = std::move(frames_.front());
    frames_.pop_front();
    writing_snapshot_ = outgoing_.room.lent != nullptr && outgoing_.room.lent->amount() > 0;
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
      return runtime_.workers.Post(
          TickRouter::QueueFor(solving_tick_, caller_, served_.scene.get()),
          [self = shared_from_this()] {
            self->router_.Submit(self->solving_tick_, self, self->served_);
          });
    case Action::kWrite:
      runtime_.metrics.sent_bytes.Increment(static_cast<double>(outgoing_.bytes.Length()));
      return StartWrite(&outgoing_.bytes);
    case Action::kRead:
      return StartRead(&incoming_);
    case Action::kFinish:
      return FinishCall();
  }
}

// All of it is done before the client can learn of the end, and so open another or ask why.
void StreamCall::FinishCall() {
  if (served_.scene != nullptr) served_.scene->Renew();
  permit_.Set(0);
  streams_.Remove(shared_from_this());
  const grpc::Status end = ToGrpc(*end_);
  runtime_.stream_errors.Keep(context_, caller_.quota(), end);
  Finish(end);
}

}  // namespace sinew

#include "client/cpp/failover_stream.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "client/cpp/transport.h"

namespace sinew::client_internal {

FailoverStream::FailoverStream(std::vector<std::string> addresses, v1::Tick opening,
                               RemoteSceneOptions options)
    : options_(std::move(options)),
      id_(opening.scene()),
      search_(std::move(addresses), options_),
      log_(std::move(opening), options_.snapshot_ticks, options_.snapshot_bytes) {}

absl::Status FailoverStream::Start() {
  absl::StatusOr<WriterStream> writer = FindFirstServer();
  if (!writer.ok()) {
    search_.Delete(id_).IgnoreError();
    return writer.status();
  }
  search_.Reset();
  log_.StartAt(writer->number);
  Adopt(*std::move(writer));
  thread_ = std::thread([this] { Run(); });
  return absl::OkStatus();
}

absl::Status FailoverStream::Send(const v1::Tick& tick) {
  const grpc::ByteBuffer wire = ToWire(tick);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !end_.ok() || log_.end() - answered_ < options_.ticks_ahead; });
  if (!end_.ok()) return end_;
  absl::Status added = log_.Add(tick, wire);
  Flush();
  return added;
}

absl::StatusOr<v1::Frame> FailoverStream::Receive() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return CanReceive(); });
  if (frames_.empty()) return end_.ok() ? NoFrameDue() : end_;
  v1::Frame frame = std::move(frames_.front());
  frames_.pop_front();
  return frame;
}

bool FailoverStream::Ready(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, std::min(patience, kLongestSetting), [&] { return CanReceive(); });
}

uint64_t FailoverStream::pending() {
  const std::lock_guard lock(mutex_);
  return log_.end() - answered_ + frames_.size();
}

absl::Status FailoverStream::Close() {
  End(absl::FailedPreconditionError("scene-closed: the scene was closed; open another"));
  if (!thread_.joinable()) return absl::OkStatus();
  thread_.join();
  DetachWriter();
  return absl::IsAborted(end_) ? absl::OkStatus() : search_.Delete(id_);
}

std::string FailoverStream::address() {
  const std::lock_guard lock(mutex_);
  return address_;
}

absl::StatusOr<WriterStream> FailoverStream::FindFirstServer() {
  while (true) {
    bool worth_waiting = false;
    const auto should_retry = [&](const absl::Status& failure) {
      const bool full = absl::IsResourceExhausted(failure);
      worth_waiting = IsTransient(failure) || (worth_waiting && full);
      return worth_waiting || full;
    };
    absl::StatusOr<WriterStream> writer = search_.Round(log_.opening(), std::nullopt, should_retry);
    if (writer.ok() || !worth_waiting) return writer;
    std::this_thread::sleep_for(search_.Backoff());
    if (search_.OutOfTime()) return search_.GiveUp(id_, absl::OkStatus());
  }
}

void FailoverStream::Run() {
  absl::Status status;
  while (status.ok()) {
    status = Serve();
    if ((IsTransient(status) || IsFull(status)) && !HasEnded()) status = Recover(status);
    ReportIfCaughtUp();
  }
  End(status);
}

absl::Status FailoverStream::Serve() {
  const auto answer = writer_->stream->Next(TimeToNextTimer());
  if (!answer.ok()) return answer.status();
  if (!answer->has_value()) return OnQuiet();
  v1::Frame frame;
  if (!FromWire((*answer)->frame, frame)) return NotAFrame();
  const bool draining = frame.draining();
  absl::Status status = Take(std::move(frame), (*answer)->frame.Length());
  if (status.ok() && draining) status = OnDraining();
  if (status.ok()) LeaveSharedConnection();
  return status;
}

std::chrono::milliseconds FailoverStream::TimeToNextTimer() {
  const std::lock_guard lock(mutex_);
  const Clock::duration quiet = Clock::now() - quiet_since_;
  // The caller may send meanwhile, and then a tick is in flight.
  const Clock::duration left =
      in_flight_ > 0 ? search_.patience() - quiet
                     : std::min<Clock::duration>(options_.heartbeat - quiet, search_.patience());
  return std::chrono::ceil<std::chrono::milliseconds>(left);
}

absl::Status FailoverStream::OnQuiet() {
  const std::lock_guard lock(mutex_);
  const Clock::duration quiet = Clock::now() - quiet_since_;
  if (in_flight_ > 0 && quiet >= search_.patience()) return Silence(search_.patience());
  if (in_flight_ == 0 && quiet >= options_.heartbeat) SendHeartbeat(/*snapshot=*/false);
  return absl::OkStatus();
}

absl::Status FailoverStream::Take(v1::Frame frame, size_t wire_bytes) {
  std::unique_lock lock(mutex_);
  if (in_flight_ == 0 || (!frame.heartbeat() && solved_ == written_)) return NotAFrame();
  if (!frame.heartbeat()) ++solved_;
  if (frame.number() != log_.NumberBefore(solved_)) return NotAFrame();
  --in_flight_;
  quiet_since_ = Clock::now();
  if (wire_bytes > (frame.snapshot().empty() ? kMostSharedMessageBytes : kMostSharedSnapshotBytes))
    StopSharing();

  const bool is_new = solved_ > answered_;
  if (!frame.snapshot().empty()) {
    const bool shared = is_new && log_[answered_].caller_wants_snapshot;
    std::string snapshot = std::exchange(*frame.mutable_snapshot(), {});
    if (shared) frame.set_snapshot(snapshot);
    log_.Truncate(solved_, std::move(snapshot));
  }
  if (is_new) ++answered_;
  Flush();
  if (!is_new) return absl::OkStatus();
  frame.clear_draining();
  frames_.push_back(std::move(frame));
  lock.unlock();
  changed_.notify_all();
  return absl::OkStatus();
}

absl::Status FailoverStream::OnDraining() {
  {
    const std::lock_guard lock(mutex_);
    if (sending_ && Clock::now() >= leave_at_) {
      sending_ = false;
      leave_at_ = Clock::now();
      SendHeartbeat(/*snapshot=*/true);
    }
    if (sending_ || in_flight_ > 0) return absl::OkStatus();
  }
  if (!outage_) search_.Reset();
  writer_->transport->connection().Retire();
  search_.Lost(absl::OkStatus());
  absl::StatusOr<WriterStream> writer = TryToResume();
  if (writer.ok()) {
    NoteOutage(absl::OkStatus(), leave_at_);
    Adopt(*std::move(writer));
    return absl::OkStatus();
  }
  if (HasEndedElsewhere(writer.status())) return writer.status();
  // Most of the time goes to ticks, however long the attempts take.
  leave_at_ = Clock::now() +
              std::max<Clock::duration>(4 * (Clock::now() - leave_at_), options_.heartbeat / 4);
  const std::lock_guard lock(mutex_);
  sending_ = true;
  Flush();
  return absl::OkStatus();
}

void FailoverStream::LeaveSharedConnection() {
  std::unique_lock lock(mutex_);
  if (!outgrown_ || in_flight_ > 0) return;
  const uint64_t answered = log_.NumberBefore(answered_);
  lock.unlock();
  absl::StatusOr<WriterStream> writer = search_.Reconnect(log_.opening(), answered);
  if (writer.ok()) return Adopt(*std::move(writer));
  lock.lock();
  outgrown_ = false;
  Flush();
}

absl::Status FailoverStream::Recover(const absl::Status& cause) {
  if (absl::Status blamed = NoteSuspects(cause); !blamed.ok()) return blamed;
  bool back_off = outage_.has_value();
  if (!outage_) search_.Reset();
  NoteOutage(cause, InFlightSince());
  writer_->transport->connection().Retire();
  DetachWriter();
  search_.Lost(cause);
  while (true) {
    if (std::exchange(back_off, true)) Sleep(search_.Backoff());
    if (HasEnded() || search_.OutOfTime()) return search_.GiveUp(id_, cause);
    absl::StatusOr<WriterStream> writer = TryToResume();
    if (HasEndedElsewhere(writer.status())) return writer.status();
    if (!writer.ok()) continue;
    Adopt(*std::move(writer));
    return absl::OkStatus();
  }
}

absl::Status FailoverStream::NoteSuspects(const absl::Status& cause) {
  // A server reads only a few ticks ahead of the frames that it has sent.
  constexpr uint64_t kMostSuspects = 8;
  const std::lock_guard lock(mutex_);
  const uint64_t server = writer_->placement.server();
  const bool in_new_tick = IsStallOrCrash(cause) && solved_ == answered_ && written_ > answered_;
  if (in_new_tick && answered_ < suspects_end_ && server != lost_server_) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "poison-tick: two servers in a row stalled or died on tick %d, so no other is sent it; if "
        "it is only slow, raise `silence` (%s)",
        log_[answered_].number, cause.message()));
  }
  suspects_end_ = IsStallOrCrash(cause) ? std::min(written_, answered_ + kMostSuspects) : 0;
  lost_server_ = server;
  return absl::OkStatus();
}

absl::StatusOr<WriterStream> FailoverStream::TryToResume() {
  std::unique_lock lock(mutex_);
  const uint64_t answered = log_.NumberBefore(answered_);
  lock.unlock();
  return search_.Round(log_.opening(), answered, [&](const absl::Status& failure) {
    return !HasEndedElsewhere(failure) && !HasEnded();
  });
}

void FailoverStream::Adopt(WriterStream writer) {
  // It is destroyed last, and without the lock: its stream may take a while to end.
  const std::optional<WriterStream> old = DetachWriter();
  const std::lock_guard lock(mutex_);
  writer_ = std::move(writer);
  address_ = search_.address();
  solved_ = written_ = writer_->placement.took_over() ? answered_ : log_.begin();
  in_flight_ = 0;
  outgrown_ = false;
  quiet_since_ = leave_at_ = Clock::now();
  if (outage_) {
    outage_->move.to = address_;
    outage_->move.took_over = writer_->placement.took_over();
    outage_->move.replayed += answered_ - solved_;
  }
  if (!end_.ok()) return writer_->stream->Cancel();
  sending_ = true;
  Flush();
}

std::optional<WriterStream> FailoverStream::DetachWriter() {
  const std::lock_guard lock(mutex_);
  sending_ = false;
  return std::exchange(writer_, std::nullopt);
}

void FailoverStream::NoteOutage(const absl::Status& cause, Clock::time_point since) {
  if (!outage_) outage_ = {{.cause = cause, .from = address_}, since, answered_};
}

void FailoverStream::ReportIfCaughtUp() {
  if (!outage_) return;
  {
    const std::lock_guard lock(mutex_);
    if (!writer_ || solved_ < std::min(log_.end(), outage_->answered + 1)) return;
  }
  SceneMove move = std::move(outage_->move);
  move.pause = Clock::now() - outage_->since;
  outage_.reset();
  search_.Reset();
  if (options_.on_move) options_.on_move(move);
}

FailoverStream::Clock::time_point FailoverStream::InFlightSince() {
  const std::lock_guard lock(mutex_);
  return in_flight_ > 0 ? quiet_since_ : Clock::now();
}

void FailoverStream::Sleep(Clock::duration time) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, time, [&] { return !end_.ok(); });
}

bool FailoverStream::HasEnded() {
  const std::lock_guard lock(mutex_);
  return !end_.ok();
}

void FailoverStream::End(const absl::Status& reason) {
  const std::lock_guard lock(mutex_);
  end_.Update(reason);
  sending_ = false;
  if (writer_) writer_->stream->Cancel();
  changed_.notify_all();
}

void FailoverStream::StopSharing() {
  if (!search_.StopSharing() || writer_->transport->connection().TryToKeep()) return;
  outgrown_ = true;
  SendHeartbeat(/*snapshot=*/false);  // Its frame wakes the stream's thread.
}

void FailoverStream::Flush() {
  for (; sending_ && written_ < log_.end(); ++written_) {
    const bool one_at_a_time = answered_ < suspects_end_ && answered_ <= written_;
    if (one_at_a_time && solved_ < written_) return;
    const grpc::ByteBuffer& wire = log_[written_].wire;
    if (wire.Length() > kMostSharedMessageBytes) StopSharing();
    if (outgrown_ || writer_->transport->connection().IsBackedUp(in_flight_, wire.Length())) return;
    Write(wire);
  }
}

void FailoverStream::SendHeartbeat(bool snapshot) {
  v1::Tick heartbeat;
  heartbeat.set_heartbeat(true);
  heartbeat.set_snapshot(snapshot);
  Write(ToWire(heartbeat));
}

void FailoverStream::Write(const grpc::ByteBuffer& message) {
  if (in_flight_++ == 0) quiet_since_ = Clock::now();
  writer_->stream->Send(0, message);
}

}  // namespace sinew::client_internal

#include "client/cpp/scene_keeper.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "client/cpp/transport.h"

namespace sinew::client_internal {
namespace {

// Any other limit that ends a stream is the tick's own fault, and would on every server.
bool IsShortOfMemory(const absl::Status& failure) {
  return absl::IsResourceExhausted(failure) && absl::StrContains(failure.message(), "memory_bytes");
}

}  // namespace

SceneKeeper::SceneKeeper(std::vector<std::string> addresses, v1::Tick opening,
                         RemoteSceneOptions options)
    : options_(std::move(options)),
      id_(opening.scene()),
      search_(std::move(addresses), options_),
      log_(std::move(opening), options_.snapshot_ticks, options_.snapshot_bytes) {}

absl::Status SceneKeeper::Start() {
  absl::StatusOr<Link> link = FindFirstHome();
  if (!link.ok()) return link.status();
  search_.Reset();
  log_.StartAt(link->number);
  Adopt(*std::move(link));
  thread_ = std::thread([this] { Run(); });
  return absl::OkStatus();
}

absl::Status SceneKeeper::Send(const v1::Tick& tick) {
  const grpc::ByteBuffer wire = ToWire(tick);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !end_.ok() || log_.end() - answered_ < options_.ticks_ahead; });
  if (!end_.ok()) return end_;
  absl::Status added = log_.Add(tick, wire);
  Flush();
  return added;
}

absl::StatusOr<v1::Frame> SceneKeeper::Receive() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return CanReceive(); });
  if (frames_.empty()) return end_.ok() ? NoFrameDue() : end_;
  v1::Frame frame = std::move(frames_.front());
  frames_.pop_front();
  return frame;
}

bool SceneKeeper::Ready(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, std::min(patience, kLongestSetting), [&] { return CanReceive(); });
}

uint64_t SceneKeeper::pending() {
  const std::lock_guard lock(mutex_);
  return log_.end() - answered_ + frames_.size();
}

absl::Status SceneKeeper::Close() {
  End(absl::FailedPreconditionError("scene-closed: the scene was closed; open another"));
  if (!thread_.joinable()) return absl::OkStatus();
  thread_.join();
  const std::optional<Link> link = Unlink();
  if (absl::IsAborted(end_) || absl::IsNotFound(end_)) return absl::OkStatus();
  if (!link) return absl::UnavailableError("unreachable: the scene has no server to delete it");
  return link->client.DeleteScene(id_);
}

std::string SceneKeeper::address() {
  const std::lock_guard lock(mutex_);
  return address_;
}

absl::StatusOr<Link> SceneKeeper::FindFirstHome() {
  // Once an opening has gone unanswered, a scene that is found may be this one.
  bool unanswered = false;
  const auto create = [&](const Placement& server) -> absl::StatusOr<Link> {
    if (absl::Status free = unanswered ? absl::OkStatus() : server.CheckFree(); !free.ok()) {
      return free;
    }
    absl::StatusOr<Link> link = server.Create();
    unanswered |= MayPass(link.status()) && !absl::StartsWith(link.status().message(), "draining");
    return link;
  };
  while (true) {
    bool worth_waiting = false;
    const auto go_on = [&](const absl::Status& failure) {
      const bool full = absl::IsResourceExhausted(failure);
      worth_waiting = MayPass(failure) || (worth_waiting && full);
      return worth_waiting || full;
    };
    absl::StatusOr<Link> link = search_.Round(log_.opening(), create, go_on);
    if (link.ok() || !worth_waiting) return link;
    std::this_thread::sleep_for(search_.Backoff());
    if (search_.OutOfTime()) return search_.GiveUp(id_, absl::OkStatus());
  }
}

void SceneKeeper::Run() {
  absl::Status status;
  while (status.ok()) {
    status = Serve();
    if ((MayPass(status) || IsShortOfMemory(status)) && !HasEnded()) status = Recover(status);
    ReportIfCaughtUp();
  }
  End(status);
}

absl::Status SceneKeeper::Serve() {
  const auto answer = link_->stream->Next(TimeToSpare());
  if (!answer.ok()) return answer.status();
  if (!answer->has_value()) return OnQuiet();
  v1::Frame frame;
  if (!FromWire((*answer)->frame, frame)) return NotAFrame();
  const bool draining = frame.draining();
  if (absl::Status taken = Take(std::move(frame)); !taken.ok()) return taken;
  return draining ? OnDraining() : absl::OkStatus();
}

std::chrono::milliseconds SceneKeeper::TimeToSpare() {
  const std::lock_guard lock(mutex_);
  const Clock::duration quiet = Clock::now() - quiet_since_;
  // The caller may send meanwhile, and then an answer is owed.
  const Clock::duration left =
      owed_ > 0 ? search_.patience() - quiet
                : std::min<Clock::duration>(options_.heartbeat - quiet, search_.patience());
  return std::chrono::ceil<std::chrono::milliseconds>(left);
}

absl::Status SceneKeeper::OnQuiet() {
  const std::lock_guard lock(mutex_);
  const Clock::duration quiet = Clock::now() - quiet_since_;
  if (owed_ > 0 && quiet >= search_.patience()) return Silence(search_.patience());
  if (owed_ == 0 && quiet >= options_.heartbeat) Beat(/*snapshot=*/false);
  return absl::OkStatus();
}

absl::Status SceneKeeper::Take(v1::Frame frame) {
  std::unique_lock lock(mutex_);
  if (owed_ == 0 || (!frame.heartbeat() && solved_ == written_)) return NotAFrame();
  if (!frame.heartbeat()) ++solved_;
  if (frame.number() != log_.NumberBefore(solved_)) return NotAFrame();
  --owed_;
  quiet_since_ = Clock::now();

  const bool is_new = solved_ > answered_;
  if (!frame.snapshot().empty()) {
    const bool shared = is_new && log_[answered_].caller_wants_snapshot;
    std::string snapshot = std::exchange(*frame.mutable_snapshot(), {});
    if (shared) frame.set_snapshot(snapshot);
    log_.Shorten(solved_, std::move(snapshot));
  }
  if (!is_new) return absl::OkStatus();
  ++answered_;
  frame.clear_draining();
  frames_.push_back(std::move(frame));
  lock.unlock();
  changed_.notify_all();
  return absl::OkStatus();
}

absl::Status SceneKeeper::OnDraining() {
  {
    const std::lock_guard lock(mutex_);
    if (flowing_ && Clock::now() >= leave_at_) {
      flowing_ = false;
      leave_at_ = Clock::now();
      Beat(/*snapshot=*/true);
    }
    if (flowing_ || owed_ > 0) return absl::OkStatus();
  }
  if (!outage_) search_.Reset();
  search_.Lost(absl::OkStatus());
  absl::StatusOr<Link> link = TryToResume();
  if (link.ok()) {
    NoteOutage(absl::OkStatus(), leave_at_);
    Adopt(*std::move(link));
    return absl::OkStatus();
  }
  if (absl::IsAborted(link.status())) return link.status();
  // Most of the time goes to ticks, however long the attempts take.
  leave_at_ = Clock::now() +
              std::max<Clock::duration>(4 * (Clock::now() - leave_at_), options_.heartbeat / 4);
  const std::lock_guard lock(mutex_);
  flowing_ = true;
  Flush();
  return absl::OkStatus();
}

absl::Status SceneKeeper::Recover(const absl::Status& cause) {
  bool back_off = outage_.has_value();
  if (!outage_) search_.Reset();
  NoteOutage(cause, OwedSince());
  Unlink();
  search_.Lost(cause);
  while (true) {
    if (std::exchange(back_off, true)) Rest(search_.Backoff());
    if (HasEnded() || search_.OutOfTime()) return search_.GiveUp(id_, cause);
    absl::StatusOr<Link> link = TryToResume();
    if (absl::IsAborted(link.status())) return link.status();
    if (!link.ok()) continue;
    Adopt(*std::move(link));
    return absl::OkStatus();
  }
}

absl::StatusOr<Link> SceneKeeper::TryToResume() {
  std::unique_lock lock(mutex_);
  const Standing standing = {.opening = log_.NumberBefore(log_.begin()),
                             .answered = log_.NumberBefore(answered_),
                             .sent = log_.NumberBefore(ever_written_)};
  lock.unlock();
  return search_.Round(
      log_.opening(), [&](const Placement& server) { return server.Resume(standing); },
      [&](const absl::Status& failure) { return !absl::IsAborted(failure) && !HasEnded(); });
}

void SceneKeeper::Adopt(Link link) {
  // It is destroyed last, and without the lock: its stream may take a while to end.
  const std::optional<Link> old = Unlink();
  const std::lock_guard lock(mutex_);
  link_ = std::move(link);
  address_ = search_.address();
  solved_ = written_ = link_->took_over ? answered_ : log_.begin();
  owed_ = 0;
  quiet_since_ = leave_at_ = Clock::now();
  if (outage_) {
    outage_->move.to = address_;
    outage_->move.took_over = link_->took_over;
    outage_->move.replayed += answered_ - solved_;
  }
  if (!end_.ok()) return link_->stream->Cancel();
  flowing_ = true;
  Flush();
}

std::optional<Link> SceneKeeper::Unlink() {
  const std::lock_guard lock(mutex_);
  flowing_ = false;
  return std::exchange(link_, std::nullopt);
}

void SceneKeeper::NoteOutage(const absl::Status& cause, Clock::time_point since) {
  if (!outage_) outage_ = {{.cause = cause, .from = address_}, since, answered_};
}

void SceneKeeper::ReportIfCaughtUp() {
  if (!outage_) return;
  {
    const std::lock_guard lock(mutex_);
    if (!link_ || solved_ < std::min(log_.end(), outage_->answered + 1)) return;
  }
  SceneMove move = std::move(outage_->move);
  move.pause = Clock::now() - outage_->since;
  outage_.reset();
  search_.Reset();
  if (options_.on_move) options_.on_move(move);
}

SceneKeeper::Clock::time_point SceneKeeper::OwedSince() {
  const std::lock_guard lock(mutex_);
  return owed_ > 0 ? quiet_since_ : Clock::now();
}

void SceneKeeper::Rest(Clock::duration time) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, time, [&] { return !end_.ok(); });
}

bool SceneKeeper::HasEnded() {
  const std::lock_guard lock(mutex_);
  return !end_.ok();
}

void SceneKeeper::End(const absl::Status& reason) {
  const std::lock_guard lock(mutex_);
  end_.Update(reason);
  flowing_ = false;
  if (link_) link_->stream->Cancel();
  changed_.notify_all();
}

void SceneKeeper::Flush() {
  for (; flowing_ && written_ < log_.end(); ++written_) Write(log_[written_].wire);
  ever_written_ = std::max(ever_written_, written_);
}

void SceneKeeper::Beat(bool snapshot) {
  v1::Tick heartbeat;
  heartbeat.set_heartbeat(true);
  heartbeat.set_snapshot(snapshot);
  Write(ToWire(heartbeat));
}

void SceneKeeper::Write(const grpc::ByteBuffer& message) {
  if (owed_++ == 0) quiet_since_ = Clock::now();
  link_->stream->Send(0, message);
}

}  // namespace sinew::client_internal

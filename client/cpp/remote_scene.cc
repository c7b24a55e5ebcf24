#include "client/cpp/remote_scene.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <random>
#include <thread>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "client/cpp/access.h"
#include "client/cpp/placement.h"
#include "client/cpp/server_search.h"
#include "client/cpp/tick_log.h"
#include "client/cpp/transport.h"

namespace sinew {
namespace {

using client_internal::InQuotes;
using client_internal::Link;
using client_internal::MayPass;
using client_internal::NotAFrame;
using client_internal::Placement;
using client_internal::ServerSearch;
using client_internal::Silence;
using client_internal::Standing;
using client_internal::TickLog;

constexpr std::chrono::milliseconds kLongestSetting = std::chrono::years(1);

absl::Status CheckSettings(const std::vector<std::string>& addresses,
                           const RemoteSceneOptions& options) {
  if (addresses.empty()) return absl::InvalidArgumentError("bad-address: give at least one");
  // A mistake in a spare address must not wait for the day that it is needed.
  for (const std::string& address : addresses) {
    if (absl::Status usable = Transport::Check(address, options.client); !usable.ok()) {
      return usable;
    }
  }
  const auto [shortest, longest] =
      std::minmax({options.heartbeat, options.silence, options.give_up});
  if (shortest.count() < 1 || longest > kLongestSetting ||
      std::min({options.snapshot_ticks, options.snapshot_bytes, options.ticks_ahead}) == 0) {
    return absl::InvalidArgumentError(
        "out-of-range: RemoteSceneOptions: durations are from 1 ms to a year, and counts from 1");
  }
  return absl::OkStatus();
}

// Any other limit that ends a stream is the tick's own fault, and would on every server.
bool IsShortOfMemory(const absl::Status& failure) {
  return absl::IsResourceExhausted(failure) && absl::StrContains(failure.message(), "memory_bytes");
}

std::string MadeUpSceneId() {
  std::random_device random;
  return absl::StrFormat("scene-%08x%08x", random(), random());
}

}  // namespace

// The caller's threads add ticks to the log, write them to the link and take frames. All else is
// done by the keeper's own thread, which alone replaces the link and shortens the log.
class RemoteScene::Keeper {
 public:
  Keeper(std::vector<std::string> addresses, v1::Tick opening, RemoteSceneOptions options)
      : options_(std::move(options)),
        id_(opening.scene()),
        search_(std::move(addresses), options_),
        log_(std::move(opening), options_.snapshot_ticks, options_.snapshot_bytes) {}

  ~Keeper() { Close().IgnoreError(); }

  absl::Status Start() {
    absl::StatusOr<Link> link = FindFirstHome();
    if (!link.ok()) return link.status();
    search_.Reset();
    log_.StartAt(link->number);
    Adopt(*std::move(link));
    thread_ = std::thread([this] { Run(); });
    return absl::OkStatus();
  }

  absl::Status Send(const v1::Tick& tick) {
    const grpc::ByteBuffer wire = ToWire(tick);
    std::unique_lock lock(mutex_);
    changed_.wait(lock,
                  [&] { return !end_.ok() || log_.end() - answered_ < options_.ticks_ahead; });
    if (!end_.ok()) return end_;
    absl::Status added = log_.Add(tick, wire);
    Flush();
    return added;
  }

  absl::StatusOr<v1::Frame> Receive() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return CanReceive(); });
    if (frames_.empty()) return end_.ok() ? NoFrameDue() : end_;
    v1::Frame frame = std::move(frames_.front());
    frames_.pop_front();
    return frame;
  }

  bool Ready(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, std::min(patience, kLongestSetting),
                             [&] { return CanReceive(); });
  }

  uint64_t pending() {
    const std::lock_guard lock(mutex_);
    return log_.end() - answered_ + frames_.size();
  }

  absl::Status Close() {
    End(absl::FailedPreconditionError("scene-closed: the scene was closed; open another"));
    if (!thread_.joinable()) return absl::OkStatus();
    thread_.join();
    const std::optional<Link> link = Unlink();
    if (absl::IsAborted(end_) || absl::IsNotFound(end_)) return absl::OkStatus();
    if (!link) return absl::UnavailableError("unreachable: the scene has no server to delete it");
    return link->client.DeleteScene(id_);
  }

  const std::string& id() const { return id_; }

  std::string address() {
    const std::lock_guard lock(mutex_);
    return address_;
  }

 private:
  using Clock = ServerSearch::Clock;

  // A move that has not yet led to a new frame.
  struct Outage {
    SceneMove move;
    Clock::time_point since;
    uint64_t answered;
  };

  absl::StatusOr<Link> FindFirstHome() {
    // Once an opening has gone unanswered, a scene that is found may be this one.
    bool unanswered = false;
    const auto create = [&](const Placement& server) -> absl::StatusOr<Link> {
      if (absl::Status free = unanswered ? absl::OkStatus() : server.CheckFree(); !free.ok()) {
        return free;
      }
      absl::StatusOr<Link> link = server.Create();
      unanswered |=
          MayPass(link.status()) && !absl::StartsWith(link.status().message(), "draining");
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

  void Run() {
    absl::Status status;
    while (status.ok()) {
      status = Serve();
      if ((MayPass(status) || IsShortOfMemory(status)) && !HasEnded()) status = Recover(status);
      ReportIfCaughtUp();
    }
    End(status);
  }

  // Waits for one frame, or until it is time for a heartbeat. An error ends the link.
  absl::Status Serve() {
    const auto answer = link_->stream->Next(TimeToSpare());
    if (!answer.ok()) return answer.status();
    if (!answer->has_value()) return OnQuiet();
    v1::Frame frame;
    if (!FromWire((*answer)->frame, frame)) return NotAFrame();
    const bool draining = frame.draining();
    if (absl::Status taken = Take(std::move(frame)); !taken.ok()) return taken;
    return draining ? OnDraining() : absl::OkStatus();
  }

  std::chrono::milliseconds TimeToSpare() {
    const std::lock_guard lock(mutex_);
    const Clock::duration quiet = Clock::now() - quiet_since_;
    // The caller may send meanwhile, and then an answer is owed.
    const Clock::duration left =
        owed_ > 0 ? search_.patience() - quiet
                  : std::min<Clock::duration>(options_.heartbeat - quiet, search_.patience());
    return std::chrono::ceil<std::chrono::milliseconds>(left);
  }

  absl::Status OnQuiet() {
    const std::lock_guard lock(mutex_);
    const Clock::duration quiet = Clock::now() - quiet_since_;
    if (owed_ > 0 && quiet >= search_.patience()) return Silence(search_.patience());
    if (owed_ == 0 && quiet >= options_.heartbeat) Beat(/*snapshot=*/false);
    return absl::OkStatus();
  }

  absl::Status Take(v1::Frame frame) {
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

  // Holds new ticks back, takes a snapshot and looks for another server. The old one is kept until
  // there is one, since it goes on serving until its grace time is over.
  absl::Status OnDraining() {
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

  absl::Status Recover(const absl::Status& cause) {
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

  // A refusal that would end a start is outwaited here: one server may be full or set up wrongly.
  absl::StatusOr<Link> TryToResume() {
    std::unique_lock lock(mutex_);
    const Standing standing = {.opening = log_.NumberBefore(log_.begin()),
                               .answered = log_.NumberBefore(answered_),
                               .sent = log_.NumberBefore(ever_written_)};
    lock.unlock();
    return search_.Round(
        log_.opening(), [&](const Placement& server) { return server.Resume(standing); },
        [&](const absl::Status& failure) { return !absl::IsAborted(failure) && !HasEnded(); });
  }

  void Adopt(Link link) {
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

  std::optional<Link> Unlink() {
    const std::lock_guard lock(mutex_);
    flowing_ = false;
    return std::exchange(link_, std::nullopt);
  }

  void NoteOutage(const absl::Status& cause, Clock::time_point since) {
    if (!outage_) outage_ = {{.cause = cause, .from = address_}, since, answered_};
  }

  void ReportIfCaughtUp() {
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

  Clock::time_point OwedSince() {
    const std::lock_guard lock(mutex_);
    return owed_ > 0 ? quiet_since_ : Clock::now();
  }

  void Rest(Clock::duration time) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, time, [&] { return !end_.ok(); });
  }

  bool HasEnded() {
    const std::lock_guard lock(mutex_);
    return !end_.ok();
  }

  void End(const absl::Status& reason) {
    const std::lock_guard lock(mutex_);
    end_.Update(reason);
    flowing_ = false;
    if (link_) link_->stream->Cancel();
    changed_.notify_all();
  }

  // The rest need the lock.

  bool CanReceive() const { return !frames_.empty() || answered_ == log_.end() || !end_.ok(); }

  void Flush() {
    for (; flowing_ && written_ < log_.end(); ++written_) Write(log_[written_].wire);
    ever_written_ = std::max(ever_written_, written_);
  }

  void Beat(bool snapshot) {
    v1::Tick heartbeat;
    heartbeat.set_heartbeat(true);
    heartbeat.set_snapshot(snapshot);
    Write(ToWire(heartbeat));
  }

  void Write(const grpc::ByteBuffer& message) {
    if (owed_++ == 0) quiet_since_ = Clock::now();
    link_->stream->Send(0, message);
  }

  const RemoteSceneOptions options_;
  const std::string id_;

  // For the keeper's thread alone.
  ServerSearch search_;
  std::optional<Outage> outage_;
  Clock::time_point leave_at_;  // When a draining server may be left, or when leaving it began.

  std::mutex mutex_;
  std::condition_variable changed_;
  TickLog log_;
  std::optional<Link> link_;
  std::string address_;
  bool flowing_ = false;  // New ticks go to the link.
  // Each is the place in the log of the first tick that has not been:
  uint64_t answered_ = 0;      // answered on any link,
  uint64_t solved_ = 0;        // answered on this one,
  uint64_t written_ = 0;       // written to this one,
  uint64_t ever_written_ = 0;  // written to any.
  uint64_t owed_ = 0;          // Frames that this link owes, heartbeats' included.
  Clock::time_point quiet_since_;
  std::deque<v1::Frame> frames_;
  absl::Status end_;

  std::thread thread_;
};

std::string ToText(const SceneMove& move) {
  return absl::StrFormat(
      "%s at %s after a pause of %.0f ms, with %d ticks replayed; %s %s",
      move.took_over ? "taken over" : "restored", InQuotes(move.to), 1000 * move.pause.count(),
      move.replayed, InQuotes(move.from),
      move.cause.ok() ? "was draining" : "was lost: " + absl::CHexEscape(move.cause.message()));
}

absl::StatusOr<RemoteScene> RemoteScene::Open(std::vector<std::string> addresses, v1::Scene scene,
                                              RemoteSceneOptions options) {
  v1::Tick opening;
  opening.set_scene(scene.id());
  *opening.mutable_open() = std::move(scene);
  return Start(std::move(addresses), std::move(opening), std::move(options));
}

absl::StatusOr<RemoteScene> RemoteScene::Restore(std::vector<std::string> addresses, std::string id,
                                                 std::string snapshot, RemoteSceneOptions options) {
  if (snapshot.empty()) return absl::InvalidArgumentError("missing: snapshot: it is empty");
  v1::Tick opening;
  opening.set_scene(std::move(id));
  opening.set_restore(std::move(snapshot));
  return Start(std::move(addresses), std::move(opening), std::move(options));
}

absl::StatusOr<RemoteScene> RemoteScene::Start(std::vector<std::string> addresses, v1::Tick opening,
                                               RemoteSceneOptions options) {
  if (absl::Status checked = CheckSettings(addresses, options); !checked.ok()) return checked;
  if (opening.scene().empty()) opening.set_scene(MadeUpSceneId());
  opening.set_heartbeat(true);
  auto keeper =
      std::make_unique<Keeper>(std::move(addresses), std::move(opening), std::move(options));
  if (absl::Status started = keeper->Start(); !started.ok()) return started;
  return RemoteScene(std::move(keeper));
}

RemoteScene::RemoteScene(std::unique_ptr<Keeper> keeper) : keeper_(std::move(keeper)) {}
RemoteScene::RemoteScene(RemoteScene&&) noexcept = default;
RemoteScene& RemoteScene::operator=(RemoteScene&&) noexcept = default;
RemoteScene::~RemoteScene() = default;

absl::StatusOr<v1::Frame> RemoteScene::Step(const v1::Tick& tick) {
  if (absl::Status sent = Send(tick); !sent.ok()) return sent;
  return Receive();
}

absl::Status RemoteScene::Send(const v1::Tick& tick) { return keeper_->Send(tick); }
absl::StatusOr<v1::Frame> RemoteScene::Receive() { return keeper_->Receive(); }
bool RemoteScene::Ready(std::chrono::milliseconds patience) const {
  return keeper_->Ready(patience);
}
uint64_t RemoteScene::pending() const { return keeper_->pending(); }
absl::Status RemoteScene::Close() { return keeper_->Close(); }
const std::string& RemoteScene::id() const { return keeper_->id(); }
std::string RemoteScene::address() const { return keeper_->address(); }

}  // namespace sinew

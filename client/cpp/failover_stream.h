// What keeps a RemoteScene alive from one server to the next.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "client/cpp/placement.h"
#include "client/cpp/server_search.h"
#include "client/cpp/tick_log.h"
#include "sinew/client/remote_scene.h"

namespace sinew::client_internal {

inline constexpr std::chrono::milliseconds kLongestSetting = std::chrono::years(1);

// The caller's threads add ticks to the log, write them to the link and take frames. All else is
// done by the keeper's own thread, which alone replaces the link and shortens the log.
class SceneKeeper {
 public:
  SceneKeeper(std::vector<std::string> addresses, v1::Tick opening, RemoteSceneOptions options);

  ~SceneKeeper() { Close().IgnoreError(); }

  absl::Status Start();
  absl::Status Send(const v1::Tick& tick);
  absl::StatusOr<v1::Frame> Receive();
  bool Ready(std::chrono::milliseconds patience);
  uint64_t pending();
  absl::Status Close();

  const std::string& id() const { return id_; }

  std::string address();

 private:
  using Clock = ServerSearch::Clock;

  // A move that has not yet led to a new frame.
  struct Outage {
    SceneMove move;
    Clock::time_point since;
    uint64_t answered;
  };

  absl::StatusOr<Link> FindFirstHome();
  void Run();

  // Waits for one frame, or until it is time for a heartbeat. An error ends the link.
  absl::Status Serve();
  std::chrono::milliseconds TimeToSpare();
  absl::Status OnQuiet();
  absl::Status Take(v1::Frame frame);

  // Holds new ticks back, takes a snapshot and looks for another server. The old one is kept until
  // there is one, since it goes on serving until its grace time is over.
  absl::Status OnDraining();
  absl::Status Recover(const absl::Status& cause);

  // A refusal that would end a start is outwaited here: one server may be full or set up wrongly.
  absl::StatusOr<Link> TryToResume();
  void Adopt(Link link);
  std::optional<Link> Unlink();
  void NoteOutage(const absl::Status& cause, Clock::time_point since);
  void ReportIfCaughtUp();
  Clock::time_point OwedSince();
  void Rest(Clock::duration time);
  bool HasEnded();
  void End(const absl::Status& reason);

  // The rest need the lock.

  bool CanReceive() const { return !frames_.empty() || answered_ == log_.end() || !end_.ok(); }

  void Flush();
  void Beat(bool snapshot);
  void Write(const grpc::ByteBuffer& message);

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

}  // namespace sinew::client_internal

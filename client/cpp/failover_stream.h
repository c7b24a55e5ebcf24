// A stream of ticks that fails over from one server to the next. A RemoteScene is a handle to one.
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

// The caller's threads add ticks to the log, write them to the writer and take frames. All else is
// done by the stream's own thread, which alone replaces the writer and truncates the log.
class FailoverStream {
 public:
  FailoverStream(std::vector<std::string> addresses, v1::Tick opening, RemoteSceneOptions options);

  ~FailoverStream() { Close().IgnoreError(); }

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

  absl::StatusOr<WriterStream> FindFirstServer();
  void Run();

  // Waits for one frame, or until it is time for a heartbeat. An error ends the writer.
  absl::Status Serve();
  std::chrono::milliseconds TimeToNextTimer();
  absl::Status OnQuiet();
  absl::Status Take(v1::Frame frame, size_t wire_bytes);

  // Holds new ticks back, takes a snapshot and looks for another server. The old one is kept until
  // there is one, since it goes on serving until its grace time is over.
  absl::Status OnDraining();
  // Takes the scene over on a connection of its own, if it is waiting to. Failing that, it stays.
  void LeaveSharedConnection();
  absl::Status Recover(const absl::Status& cause);
  // An error if one tick has now cost two servers in a row.
  absl::Status NoteSuspects(const absl::Status& cause);

  // Unlike the first search, it goes on after a refusal: one server may be misconfigured.
  absl::StatusOr<WriterStream> TryToResume();
  void Adopt(WriterStream writer);
  std::optional<WriterStream> DetachWriter();
  void NoteOutage(const absl::Status& cause, Clock::time_point since);
  void ReportIfCaughtUp();
  Clock::time_point InFlightSince();
  void Sleep(Clock::duration time);
  bool HasEnded();
  void End(const absl::Status& reason);

  // The rest need the lock.

  bool CanReceive() const { return !frames_.empty() || answered_ == log_.end() || !end_.ok(); }

  // For a scene whose messages have turned out large. It holds ticks back if it has to move.
  void StopSharing();
  void Flush();
  void SendHeartbeat(bool snapshot);
  void Write(const grpc::ByteBuffer& message);

  const RemoteSceneOptions options_;
  const std::string id_;

  // For the stream's thread alone, but for StopSharing, which is never called during a search.
  ServerSearch search_;
  std::optional<Outage> outage_;
  Clock::time_point leave_at_;  // When a draining server may be left, or when leaving it began.

  std::mutex mutex_;
  std::condition_variable changed_;
  TickLog log_;
  std::optional<WriterStream> writer_;
  std::string address_;
  bool sending_ = false;   // New ticks go to the writer.
  bool outgrown_ = false;  // They wait until the scene has left the connection that it shares.
  // Each is the index in the log of the first tick that has not been:
  uint64_t answered_ = 0;   // answered on any writer,
  uint64_t solved_ = 0;     // answered on this one,
  uint64_t written_ = 0;    // written to this one.
  uint64_t in_flight_ = 0;  // Unanswered ticks and heartbeats on this writer.
  // The ticks before this index were in flight when that server stalled or died. They are sent
  // again one at a time, so that if another goes the same way, it is clear which is to blame.
  uint64_t suspects_end_ = 0;
  uint64_t lost_server_ = 0;
  Clock::time_point quiet_since_;
  std::deque<v1::Frame> frames_;
  absl::Status end_;

  std::thread thread_;
};

}  // namespace sinew::client_internal

// One call of Stream.
#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "server/calls/call_set.h"
#include "server/calls/tick_router.h"
#include "server/runtime.h"
#include "server/scenes/tick_source.h"
#include "server/transport/header.h"

namespace sinew {

class StreamCall;
using StreamSet = CallSet<StreamCall>;

using RawStreamReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

// Reads, solves and writes overlap, one of each at a time:
//
//   read ──▶ ticks_ ──▶ a worker ──▶ frames_ ──▶ write
//
// Every event changes the state and calls Advance, which starts whatever can start. The one
// exception is a quick tick with none waiting ahead of it, which skips the workers: see
// TickRouter::TryRunInline. Other threads share ownership, so to reach a stream that gRPC has
// finished with is harmless.
class StreamCall final : public RawStreamReactor,
                         public TickSource,
                         public std::enable_shared_from_this<StreamCall> {
 public:
  StreamCall(Runtime runtime, TickRouter& router, StreamSet& streams,
             grpc::CallbackServerContext& context, Caller caller, Reservation permit);
  RawStreamReactor* Start();

  void Answer(absl::StatusOr<Reply> answer) override;
  // The frames of ticks that did apply are still sent, and then `reason`.
  void End(absl::Status reason) override;
  bool HasEnded() const override;
  const Caller& caller() const override { return caller_; }
  bool is_stream() const override { return true; }
  bool AnnouncesDrain() const override;
  void NoteTakenUp() override { AddTakenUpHeader(context_); }

  void AnnounceDrainAt(SteadyClock::time_point time) { announce_drain_at_ = time; }
  // Renews its scene's lease. Ends the stream if its token is withdrawn, and cancels it if a frame
  // has been stuck too long.
  void Poll(SteadyClock::time_point now);

 private:
  enum class Action : uint8_t { kNone, kCancel, kSolve, kWrite, kRead, kFinish };

  void OnReadDone(bool ok) override;
  void OnWriteDone(bool ok) override;
  void OnCancel() override;
  void OnDone() override;

  // These need the lock.
  size_t InFlight() const;
  bool SolveInlineIfQuick(RawRequest& tick, std::unique_lock<std::mutex>& lock);
  void Stop(absl::Status reason);
  void Advance(std::unique_lock<std::mutex> lock);
  Action TakeNextAction();

  void Perform(Action action);
  void FinishCall();

  const Runtime runtime_;
  TickRouter& router_;
  StreamSet& streams_;
  grpc::CallbackServerContext& context_;  // Gone once the call is finished.
  std::shared_ptr<StreamCall> self_;      // gRPC's share, until OnDone.
  const Caller caller_;
  Reservation permit_;
  std::atomic<SteadyClock::time_point> announce_drain_at_ = SteadyClock::time_point::max();

  // Each belongs to the read, solve or write that is running.
  grpc::ByteBuffer incoming_;
  RawRequest solving_tick_;
  Served served_;
  Reply outgoing_;

  mutable std::mutex mutex_;
  std::deque<RawRequest> ticks_;
  std::deque<Reply> frames_;
  bool writing_snapshot_ = false;
  bool reading_ = false;
  bool solving_ = false;
  std::optional<SteadyClock::time_point> writing_since_;
  bool input_closed_ = false;
  bool output_broken_ = false;
  bool cancel_wanted_ = false;
  std::optional<absl::Status> end_;
  bool finished_ = false;
  bool advancing_ = false;
};

}  // namespace sinew

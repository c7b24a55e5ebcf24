// One call of Stream.
#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "server/runtime.h"
#include "server/tick_router.h"
#include "server/tick_source.h"

namespace sinew {

class StreamSet;

using RawStreamReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

// Reads, solves and writes overlap, one of each at a time:
//
//   read ──▶ ticks_ ──▶ the pool ──▶ frames_ ──▶ write
//
// Every event changes the state and calls Advance, which starts whatever can start. The one
// exception is a lone, quick tick, which skips the pool: see TickRouter::TryShortcut. Other threads
// share ownership, so to reach a stream that gRPC has finished with is harmless.
class StreamCall final : public RawStreamReactor,
                         public TickSource,
                         public std::enable_shared_from_this<StreamCall> {
 public:
  static RawStreamReactor* Start(Runtime runtime, TickRouter& router, StreamSet& streams,
                                 grpc::CallbackServerContext& context);

  // For Start.
  StreamCall(Runtime runtime, TickRouter& router, StreamSet& streams,
             grpc::CallbackServerContext& context);

  void Answer(absl::StatusOr<grpc::ByteBuffer> answer) override;
  // The frames of ticks that did apply are still sent, and then `reason`.
  void End(absl::Status reason) override;
  bool HasEnded() const override;

  // Cancels the stream if the frame that it is writing started out before `cutoff`.
  void CancelIfStalled(SteadyClock::time_point cutoff);

 private:
  enum class Action : uint8_t { kNone, kCancel, kSolve, kWrite, kRead, kFinish };

  void OnReadDone(bool ok) override;
  void OnWriteDone(bool ok) override;
  void OnCancel() override;
  void OnDone() override;

  // These need the lock.
  size_t InFlight() const;
  void ClaimTick();
  void SolveHereIfQuick(std::unique_lock<std::mutex>& lock);
  void Stop(absl::Status reason);
  void Advance(std::unique_lock<std::mutex> lock);
  Action ClaimAction();

  void Perform(Action action);

  const Runtime runtime_;
  TickRouter& router_;
  StreamSet& streams_;
  grpc::CallbackServerContext& context_;  // Gone once the call is finished.
  std::shared_ptr<StreamCall> self_;      // gRPC's share, until OnDone.

  // Each belongs to the read, solve or write that is running.
  grpc::ByteBuffer incoming_;
  Arrival solving_tick_;
  std::shared_ptr<HostedScene> scene_;
  grpc::ByteBuffer outgoing_;

  mutable std::mutex mutex_;
  std::deque<Arrival> ticks_;
  std::deque<grpc::ByteBuffer> frames_;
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

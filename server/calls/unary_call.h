// One call of any method but Stream and Watch.
#pragma once

#include <grpcpp/support/server_callback.h>

#include <atomic>
#include <functional>
#include <memory>

#include "server/calls/tick_router.h"
#include "server/runtime.h"
#include "server/scenes/tick_source.h"

namespace sinew {

// For the memory that a request takes.
constexpr Priority PriorityOf(WorkerClass worker_class) {
  return worker_class == WorkerClass::kSetup ? Priority::kNewWork : Priority::kRunning;
}

class UnaryCall final : public grpc::ServerUnaryReactor,
                        public TickSource,
                        public std::enable_shared_from_this<UnaryCall> {
 public:
  // It must see that the call is answered, once, then or later.
  using Handler = std::function<void(RawRequest& request, const std::shared_ptr<UnaryCall>& call)>;

  // `permit` is held until the answer has been sent.
  UnaryCall(Runtime runtime, Caller caller, Reservation permit, const grpc::ByteBuffer& request,
            grpc::ByteBuffer& response);
  // Runs `handler` on a worker, unless the call is cancelled first.
  grpc::ServerUnaryReactor* Start(WorkerClass worker_class, Handler handler);

  void Answer(absl::StatusOr<grpc::ByteBuffer> answer) override;
  void End(absl::Status /*reason*/) override { ended_ = true; }
  bool HasEnded() const override { return ended_; }
  const Caller& caller() const override { return caller_; }
  bool AnnouncesDrain() const override;

  // For the router.
  std::shared_ptr<HostedScene>& scene() { return scene_; }

 private:
  void OnCancel() override { ended_ = true; }
  void OnDone() override;

  const Runtime runtime_;
  const Caller caller_;
  Reservation permit_;
  Reservation buffers_;
  RawRequest request_;
  const size_t request_bytes_;  // gRPC keeps them until the end.
  grpc::ByteBuffer& response_;
  std::shared_ptr<HostedScene> scene_;
  std::shared_ptr<UnaryCall> self_;  // gRPC's share, until OnDone.
  std::atomic<bool> ended_ = false;
};

}  // namespace sinew

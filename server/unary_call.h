// One call of any method but Stream and Watch.
#pragma once

#include <grpcpp/support/server_callback.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include "server/runtime.h"
#include "server/tick_router.h"
#include "server/tick_source.h"

namespace sinew {

class UnaryCall final : public grpc::ServerUnaryReactor, public TickSource {
 public:
  // It must see that the call is answered, once, then or later.
  using Handler = std::function<void(Arrival& request, const std::shared_ptr<UnaryCall>& call)>;

  // Runs `handler` on the pool, unless the call is refused or cancelled first. `open_calls` counts
  // it until its answer has left.
  static grpc::ServerUnaryReactor* Start(Runtime runtime, std::atomic<uint64_t>& open_calls,
                                         const grpc::ByteBuffer& request,
                                         grpc::ByteBuffer& response, Handler handler);

  // For Start.
  UnaryCall(Runtime runtime, std::atomic<uint64_t>& open_calls, const grpc::ByteBuffer& request,
            grpc::ByteBuffer& response);

  void Answer(absl::StatusOr<grpc::ByteBuffer> answer) override;
  void End(absl::Status /*reason*/) override { ended_ = true; }
  bool HasEnded() const override { return ended_; }

 private:
  void OnCancel() override { ended_ = true; }
  void OnDone() override;

  const Runtime runtime_;
  std::atomic<uint64_t>& open_calls_;
  Arrival request_;
  grpc::ByteBuffer& response_;
  std::shared_ptr<UnaryCall> self_;  // gRPC's share, until OnDone.
  std::atomic<bool> ended_ = false;
};

}  // namespace sinew

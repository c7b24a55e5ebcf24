#include "server/unary_call.h"

#include <utility>

#include "server/status.h"

namespace sinew {

grpc::ServerUnaryReactor* UnaryCall::Start(Runtime runtime, std::atomic<uint64_t>& open_calls,
                                           const grpc::ByteBuffer& request,
                                           grpc::ByteBuffer& response, Handler handler) {
  const auto call = std::make_shared<UnaryCall>(runtime, open_calls, request, response);
  call->self_ = call;
  runtime.metrics.calls.Increment();
  runtime.metrics.received_bytes.Increment(static_cast<double>(request.Length()));

  if (const uint64_t limit = runtime.options.limits.calls; ++open_calls > limit) {
    call->Answer(LimitExceeded("calls", limit, "try again when some have ended"));
  } else {
    runtime.pool.Post([call, handler = std::move(handler)] {
      if (call->HasEnded()) return call->Answer(CallEnded());
      handler(call->request_, call);
    });
  }
  return call.get();
}

UnaryCall::UnaryCall(Runtime runtime, std::atomic<uint64_t>& open_calls,
                     const grpc::ByteBuffer& request, grpc::ByteBuffer& response)
    : runtime_(runtime), open_calls_(open_calls), request_{.bytes = request}, response_(response) {}

void UnaryCall::Answer(absl::StatusOr<grpc::ByteBuffer> answer) {
  if (answer.ok()) {
    runtime_.metrics.sent_bytes.Increment(static_cast<double>(answer->Length()));
    response_.Swap(&*answer);
  }
  Finish(ToGrpc(answer.status()));
}

void UnaryCall::OnDone() {
  --open_calls_;
  runtime_.metrics.calls.Decrement();
  self_.reset();
}

}  // namespace sinew

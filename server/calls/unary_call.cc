#include "server/calls/unary_call.h"

#include <utility>

#include "server/transport/status.h"
#include "server/transport/wire.h"

namespace sinew {

grpc::ServerUnaryReactor* UnaryCall::Start(Runtime runtime, Caller caller, Reservation permit,
                                           WorkerClass worker_class,
                                           const grpc::ByteBuffer& request,
                                           grpc::ByteBuffer& response, Handler handler) {
  const auto call =
      std::make_shared<UnaryCall>(runtime, std::move(caller), std::move(permit), request, response);
  call->self_ = call;
  runtime.metrics.received_bytes.Increment(static_cast<double>(request.Length()));

  const Priority priority = ForMessage(request.Length(), PriorityOf(worker_class));
  if (absl::Status memory = call->buffers_.Add(request.Length(), priority); !memory.ok()) {
    call->Answer(memory);
  } else {
    runtime.workers.Post(worker_class, [call, handler = std::move(handler)] {
      if (call->HasEnded()) return call->Answer(CallEnded());
      handler(call->request_, call);
    });
  }
  return call.get();
}

UnaryCall::UnaryCall(Runtime runtime, Caller caller, Reservation permit,
                     const grpc::ByteBuffer& request, grpc::ByteBuffer& response)
    : runtime_(runtime),
      caller_(std::move(caller)),
      permit_(std::move(permit)),
      buffers_(caller_.quota(), Resource::kMemory),
      request_{.bytes = request},
      request_bytes_(request.Length()),
      response_(response) {}

void UnaryCall::Answer(absl::StatusOr<grpc::ByteBuffer> answer) {
  // A Step's frame had its room before the tick was applied.
  if (answer.ok() && scene_ == nullptr && answer->Length() > kSmallMessageBytes) {
    if (absl::Status memory = buffers_.Add(answer->Length(), Priority::kRunning); !memory.ok()) {
      answer = memory;
    }
  }
  if (answer.ok()) {
    runtime_.metrics.sent_bytes.Increment(static_cast<double>(answer->Length()));
    buffers_.Set(request_bytes_ + answer->Length());
    response_.Swap(&*answer);
  }
  ended_ = true;
  Finish(ToGrpc(answer.status()));
}

bool UnaryCall::AnnouncesDrain() const {
  return runtime_.drain.begun() && SteadyClock::now() >= runtime_.drain.NoticeTime(0, 1);
}

void UnaryCall::OnDone() {
  permit_.Set(0);
  buffers_.Set(0);
  self_.reset();
}

}  // namespace sinew

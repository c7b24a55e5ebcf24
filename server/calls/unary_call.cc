#include "server/calls/unary_call.h"

#include <utility>

#include "server/transport/status.h"
#include "server/transport/wire.h"

namespace sinew {

UnaryCall::UnaryCall(Runtime runtime, Caller caller, Reservation permit,
                     const grpc::ByteBuffer& request, grpc::ByteBuffer& response)
    : runtime_(runtime),
      caller_(std::move(caller)),
      permit_(std::move(permit)),
      buffers_(caller_.quota(), Resource::kMemory),
      request_{.bytes = request},
      request_bytes_(request.Length()),
      response_(response) {}

grpc::ServerUnaryReactor* UnaryCall::Start(WorkerClass worker_class, Handler handler) {
  self_ = shared_from_this();
  runtime_.metrics.received_bytes.Increment(static_cast<double>(request_bytes_));
  const Priority priority = ForMessage(request_bytes_, PriorityOf(worker_class));
  if (absl::Status memory = buffers_.Add(request_bytes_, priority); !memory.ok()) {
    Answer(memory);
  } else {
    runtime_.workers.Post(worker_class, [call = self_, handler = std::move(handler)] {
      if (call->HasEnded()) return call->Answer(CallEnded());
      handler(call->request_, call);
    });
  }
  return this;
}

void UnaryCall::Answer(absl::StatusOr<grpc::ByteBuffer> answer) {
  // A Step's frame had its memory reserved before the tick was applied.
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
  return runtime_.drain.begun() && runtime_.clock.Now() >= runtime_.drain.NoticeTime(0, 1);
}

void UnaryCall::OnDone() {
  permit_.Set(0);
  buffers_.Set(0);
  self_.reset();
}

}  // namespace sinew

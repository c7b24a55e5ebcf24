#include "server/calls/unary_call.h"

#include <utility>

#include "server/transport/status.h"

namespace sinew {

UnaryCall::UnaryCall(Runtime runtime, grpc::CallbackServerContext& context, Caller caller,
                     Reservation permit, grpc::ByteBuffer& response)
    : runtime_(runtime),
      context_(context),
      caller_(std::move(caller)),
      permit_(std::move(permit)),
      response_(response) {}

grpc::ServerUnaryReactor* UnaryCall::Start(grpc::ByteBuffer& request, WorkerClass worker_class,
                                           Priority priority, Handler handler) {
  self_ = shared_from_this();
  runtime_.metrics.received_bytes.Increment(static_cast<double>(request.Length()));
  absl::StatusOr<RawRequest> taken = RawRequest::Take(request, caller_.quota(), priority);
  if (!taken.ok()) {
    Answer(taken.status());
    return this;
  }
  request_ = *std::move(taken);
  const WorkQueue queue = worker_class == WorkerClass::kLight
                              ? TickRouter::QueueFor(request_, caller_, nullptr)
                              : WorkQueue::For(&caller_.quota(), worker_class);
  runtime_.workers.Post(queue, [call = self_, handler = std::move(handler)] {
    if (call->HasEnded()) return call->Answer(CallEnded());
    handler(call->request_, call);
  });
  return this;
}

void UnaryCall::Answer(absl::StatusOr<Reply> answer) {
  if (answer.ok()) {
    runtime_.metrics.sent_bytes.Increment(static_cast<double>(answer->bytes.Length()));
    response_.Swap(&answer->bytes);
    response_room_ = std::move(answer->room);
  }
  ended_ = true;
  Finish(ToGrpc(answer.status()));
}

bool UnaryCall::AnnouncesDrain() const {
  return runtime_.drain.begun() && runtime_.clock.Now() >= runtime_.drain.NoticeTime(0, 1);
}

void UnaryCall::OnCancelled(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  on_cancelled_ = std::move(task);
}

void UnaryCall::OnCancel() {
  ended_ = true;
  const std::lock_guard lock(mutex_);
  if (on_cancelled_) on_cancelled_();
}

void UnaryCall::OnDone() {
  permit_.Set(0);
  response_room_ = {};
  self_.reset();
}

}  // namespace sinew

#include "server/calls/unary_call.h"

#include <utility>

#include "server/transport/status.h"

namespace sinew {

UnaryCall::UnaryCall(Runtime runtime, Responder& responder, Caller caller, Reservation permit,
                     Priority priority)
    : runtime_(runtime),
      responder_(responder),
      caller_(std::move(caller)),
      permit_(std::move(permit)),
      priority_(priority) {}

void UnaryCall::Start(grpc::ByteBuffer& request, WorkerClass worker_class, Handler handler) {
  self_ = shared_from_this();
  responder_.ReportTo(*this);
  runtime_.metrics.received_bytes.Increment(static_cast<double>(request.Length()));
  absl::StatusOr<RawRequest> taken = RawRequest::Take(request, caller_.quota(), priority_);
  if (!taken.ok()) return Answer(taken.status());
  request_ = *std::move(taken);
  const WorkQueue queue = worker_class == WorkerClass::kLight
                              ? TickRouter::QueueFor(request_, caller_, nullptr)
                              : WorkQueue::For(&caller_.quota(), worker_class);
  runtime_.workers.Post(queue, [call = self_, handler = std::move(handler)] {
    if (call->HasEnded()) return call->Answer(CallEnded());
    handler(call->request_, call);
  });
}

void UnaryCall::Answer(absl::StatusOr<Reply> answer) {
  if (answer.ok()) {
    runtime_.metrics.sent_bytes.Increment(static_cast<double>(answer->bytes.Length()));
    response_room_ = std::move(answer->room);
    responder_.Send(answer->bytes);
  }
  ended_ = true;
  responder_.Finish(answer.status());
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

// One call of any method but Stream and Watch.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "server/calls/tick_router.h"
#include "server/runtime.h"
#include "server/scenes/tick_source.h"
#include "server/transport/responder.h"

namespace sinew {

class UnaryCall final : public Responder::Listener,
                        public TickSource,
                        public std::enable_shared_from_this<UnaryCall> {
 public:
  // It must see that the call is answered, once, then or later.
  using Handler = std::function<void(RawRequest& request, const std::shared_ptr<UnaryCall>& call)>;

  // `permit` is held until the answer has been sent.
  UnaryCall(Runtime runtime, Responder& responder, Caller caller, Reservation permit,
            Priority priority);
  // Empties `request`, and runs `handler` on a worker, unless the call is cancelled first.
  void Start(grpc::ByteBuffer& request, WorkerClass worker_class, Handler handler);

  void Answer(absl::StatusOr<Reply> answer) override;
  // With a message that has no room of its own.
  void AnswerWith(const google::protobuf::Message& message) {
    Answer(Encode(message, caller_.quota()));
  }
  void End(absl::Status /*reason*/) override { ended_ = true; }
  bool HasEnded() const override { return ended_; }
  const Caller& caller() const override { return caller_; }
  bool is_stream() const override { return false; }
  bool AnnouncesDrain() const override;
  void NoteTakenUp() override { responder_.NoteTakenUp(); }

  // `task` is called if the client gives up from now on. It must not block.
  void OnCancelled(std::function<void()> task);
  // How soon it is refused as memory fills.
  Priority priority() const { return priority_; }
  // For the router.
  Served& served() { return served_; }

 private:
  void OnCancel() override;
  void OnDone() override;

  const Runtime runtime_;
  Responder& responder_;  // Gone once the call is finished.
  const Caller caller_;
  Reservation permit_;
  const Priority priority_;
  RawRequest request_;
  Room response_room_;
  Served served_;
  std::shared_ptr<UnaryCall> self_;  // The responder's share, until OnDone.
  std::atomic<bool> ended_ = false;
  std::mutex mutex_;
  std::function<void()> on_cancelled_;
};

}  // namespace sinew

#include "sinew/client/tick_stream.h"

#include <grpcpp/completion_queue.h>

#include <deque>
#include <optional>
#include <utility>

#include "client/cpp/transport.h"

namespace sinew {

// A read is always waiting, and every wait serves it. With gRPC's blocking calls, a long run of
// writes would deadlock against a server that has stopped reading until its frames are taken.
class TickStream::Call {
 public:
  explicit Call(std::shared_ptr<const Transport> transport) : transport_(std::move(transport)) {}

  ~Call() {
    Cancel();
    AwaitEnd();
    ShutDownAndDrain(queue_);
  }

  absl::Status Send(const v1::Tick& tick) {
    if (writable_ && stream_ == nullptr) Start(SceneOf(tick));
    if (!writable_ || !reading_) return WhyEnded();
    writing_ = true;
    stream_->Write(tick, &writing_);
    Await([&] { return !writing_; });
    if (!writable_) return WhyEnded();
    ++pending_;
    return absl::OkStatus();
  }

  absl::StatusOr<v1::Frame> Receive() {
    if (pending_ == 0 && writable_ && (reading_ || stream_ == nullptr)) return NoFrameDue();
    Await([&] { return !frames_.empty() || !reading_; });
    if (frames_.empty()) return WhyEnded();
    v1::Frame frame = std::move(frames_.front());
    frames_.pop_front();
    --pending_;
    return frame;
  }

  absl::Status Close() {
    if (std::exchange(writable_, false) && reading_) {
      writing_ = true;
      stream_->WritesDone(&writing_);
    }
    return AwaitEnd();
  }

  void Cancel() { context_.TryCancel(); }
  uint64_t pending() const { return pending_; }

 private:
  // The headers name the scene, so they wait for the first tick.
  void Start(const std::string& scene) {
    name_ = transport_->LabelStream(context_, scene);
    writing_ = true;
    stream_ = transport_->stub().AsyncStream(&context_, &queue_, &writing_);
    Await([&] { return !writing_; });
    StartRead();
  }

  void StartRead() {
    reading_ = true;
    stream_->Read(&arriving_, &reading_);
  }

  // Serves the stream until `done()`. Past the timeout it cancels, which ends every operation.
  template <typename Predicate>
  void Await(Predicate done) {
    auto deadline = transport_->CallDeadline();
    while (!done()) {
      void* tag = nullptr;
      bool ok = false;
      if (queue_.AsyncNext(&tag, &ok, deadline) == grpc::CompletionQueue::TIMEOUT) {
        timed_out_ = true;
        deadline = std::chrono::system_clock::time_point::max();
        Cancel();
        continue;
      }
      *static_cast<bool*>(tag) = false;
      if (tag == &writing_ && !ok) writable_ = false;
      if (tag == &reading_ && ok) {
        frames_.push_back(std::move(arriving_));
        StartRead();
      }
    }
  }

  const absl::Status& AwaitEnd() {
    if (end_) return *end_;
    if (stream_ == nullptr) return end_.emplace();
    Await([&] { return !reading_ && !writing_; });
    grpc::Status status;
    bool finishing = true;
    stream_->Finish(&status, &finishing);
    Await([&] { return !finishing; });
    return end_.emplace(timed_out_ ? absl::DeadlineExceededError(
                                         "timeout: the server did not answer within call_timeout")
                                   : transport_->WhyEnded(name_, status));
  }

  absl::Status WhyEnded() {
    const absl::Status& end = AwaitEnd();
    return end.ok() ? absl::FailedPreconditionError("stream-closed: open another stream") : end;
  }

  std::shared_ptr<const Transport> transport_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  Transport::StreamName name_;
  // An operation's tag is the flag that is up while it runs. Starting the call counts as a write.
  bool writing_ = false;
  bool reading_ = false;
  bool writable_ = true;
  bool timed_out_ = false;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::Tick, v1::Frame>> stream_;
  v1::Frame arriving_;
  std::deque<v1::Frame> frames_;
  uint64_t pending_ = 0;
  std::optional<absl::Status> end_;
};

TickStream::TickStream(std::shared_ptr<const Transport> transport)
    : call_(std::make_unique<Call>(std::move(transport))) {}
TickStream::TickStream(TickStream&&) noexcept = default;
TickStream& TickStream::operator=(TickStream&&) noexcept = default;
TickStream::~TickStream() = default;

absl::StatusOr<v1::Frame> TickStream::Step(const v1::Tick& tick) {
  if (absl::Status sent = Send(tick); !sent.ok()) return sent;
  return Receive();
}

absl::Status TickStream::Send(const v1::Tick& tick) { return call_->Send(tick); }
absl::StatusOr<v1::Frame> TickStream::Receive() { return call_->Receive(); }
uint64_t TickStream::pending() const { return call_->pending(); }
absl::Status TickStream::Close() { return call_->Close(); }
void TickStream::Cancel() { call_->Cancel(); }

}  // namespace sinew

#include "sinew/client/watch_stream.h"

#include <grpcpp/completion_queue.h>

#include <utility>

#include "client/cpp/transport.h"

namespace sinew {

// One operation at a time is under way: the start, then reads, then the finish.
class WatchStream::Call {
 public:
  Call(std::shared_ptr<const Transport> transport, const v1::WatchRequest& request)
      : transport_(std::move(transport)) {
    transport_->Label(context_, request.id());
    reader_ = transport_->stub().AsyncWatch(&context_, request, &queue_, this);
  }

  ~Call() {
    context_.TryCancel();
    while (Next(std::chrono::seconds(1)).ok()) {
    }
    ShutDownAndDrain(queue_);
  }

  absl::StatusOr<std::optional<v1::WatchResponse>> Next(std::chrono::milliseconds patience) {
    const auto deadline = DeadlineAfter(patience);
    while (phase_ != Phase::kEnded) {
      if (phase_ == Phase::kIdle) {
        phase_ = Phase::kReading;
        reader_->Read(&arriving_, this);
      }
      void* tag = nullptr;
      bool ok = false;
      if (queue_.AsyncNext(&tag, &ok, deadline) == grpc::CompletionQueue::TIMEOUT) {
        return std::nullopt;
      }
      if (phase_ == Phase::kFinishing) {
        phase_ = Phase::kEnded;
      } else if (!ok) {
        phase_ = Phase::kFinishing;
        reader_->Finish(&status_, this);
      } else if (std::exchange(phase_, Phase::kIdle) == Phase::kReading) {
        return std::exchange(arriving_, {});
      }
    }
    if (status_.ok()) return absl::UnavailableError("stream-closed: the server ended the watch");
    return FromGrpc(status_);
  }

 private:
  enum class Phase : uint8_t { kStarting, kIdle, kReading, kFinishing, kEnded };

  std::shared_ptr<const Transport> transport_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReader<v1::WatchResponse>> reader_;
  Phase phase_ = Phase::kStarting;
  v1::WatchResponse arriving_;
  grpc::Status status_;
};

WatchStream::WatchStream(std::shared_ptr<const Transport> transport,
                         const v1::WatchRequest& request)
    : call_(std::make_unique<Call>(std::move(transport), request)) {}
WatchStream::WatchStream(WatchStream&&) noexcept = default;
WatchStream& WatchStream::operator=(WatchStream&&) noexcept = default;
WatchStream::~WatchStream() = default;

absl::StatusOr<std::optional<v1::WatchResponse>> WatchStream::Next(
    std::chrono::milliseconds patience) {
  return call_->Next(patience);
}

}  // namespace sinew

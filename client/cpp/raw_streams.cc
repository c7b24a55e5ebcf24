#include "sinew/raw_streams.h"

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "client/cpp/transport.h"

namespace sinew {

grpc::ByteBuffer ToWire(const google::protobuf::MessageLite& message) {
  const grpc::Slice slice(message.ByteSizeLong());
  std::ignore = message.SerializeWithCachedSizesToArray(const_cast<uint8_t*>(slice.begin()));
  return {&slice, 1};
}

bool FromWire(grpc::ByteBuffer bytes, google::protobuf::MessageLite& message) {
  grpc::ProtoBufferReader reader(&bytes);
  return message.ParseFromZeroCopyStream(&reader);
}

// Messages that are joined end to end parse as one.
grpc::ByteBuffer MergedWith(const grpc::ByteBuffer& bytes,
                            const google::protobuf::MessageLite& more) {
  std::vector<grpc::Slice> slices;
  bytes.Dump(&slices);
  slices.emplace_back(more.SerializeAsString());
  return {slices.data(), slices.size()};
}

class RawStreams::Stream {
 public:
  enum class Operation : uint8_t { kStart, kWrite, kRead, kFinish };

  struct Tag {
    Stream* stream;
    Operation operation;
  };

  Stream(size_t index, std::shared_ptr<const Transport> transport, grpc::CompletionQueue& queue)
      : index_(index), transport_(std::move(transport)), queue_(queue) {}

  void Send(const grpc::ByteBuffer& tick) {
    {
      const std::lock_guard lock(mutex_);
      if (call_ == nullptr) {
        // One that does not parse is for the server to refuse.
        v1::Tick first;
        Start(FromWire(tick, first) ? SceneOf(first) : "");
      }
      if (std::exchange(writing_, true)) return waiting_.push_back(tick);
    }
    call_->Write(tick, &written_);
  }

  // Starts whatever follows `operation`. There is a result if Next has something to return.
  std::optional<absl::StatusOr<Answer>> Continue(Operation operation, bool ok) {
    switch (operation) {
      case Operation::kStart:
        call_->Read(&arriving_, &read_);
        [[fallthrough]];
      case Operation::kWrite:
        // After a failure the read fails too, and finds out why.
        if (ok) WriteNext();
        return std::nullopt;
      case Operation::kRead:
        if (ok) return TakeFrame();
        call_->Finish(&end_, &finished_);
        return std::nullopt;
      case Operation::kFinish:
        break;
    }
    return end_.ok() ? absl::UnavailableError("stream-closed: the server ended an open stream")
                     : transport_->WhyEnded(name_, end_);
  }

  void Cancel() {
    const std::lock_guard lock(mutex_);
    context_.TryCancel();
    // Only a call that has started can end, and so wake Next.
    if (call_ == nullptr) Start("");
  }

 private:
  void Start(const std::string& scene) {
    static const std::string kMethod =
        "/" + std::string(v1::IkService::service_full_name()) + "/Stream";
    name_ = transport_->LabelStream(context_, scene);
    call_ = grpc::GenericStub(transport_->connection().channel())
                .PrepareCall(&context_, kMethod, &queue_);
    call_->StartCall(&started_);
  }

  void WriteNext() {
    grpc::ByteBuffer tick;
    {
      const std::lock_guard lock(mutex_);
      writing_ = !waiting_.empty();
      if (!writing_) return;
      tick.Swap(&waiting_.front());
      waiting_.pop_front();
    }
    call_->Write(tick, &written_);
  }

  Answer TakeFrame() {
    Answer answer = {.stream = index_};
    answer.frame.Swap(&arriving_);
    call_->Read(&arriving_, &read_);
    return answer;
  }

  const size_t index_;
  const std::shared_ptr<const Transport> transport_;
  grpc::CompletionQueue& queue_;
  grpc::ClientContext context_;
  Transport::StreamName name_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
  Tag started_ = {this, Operation::kStart};
  Tag written_ = {this, Operation::kWrite};
  Tag read_ = {this, Operation::kRead};
  Tag finished_ = {this, Operation::kFinish};
  grpc::ByteBuffer arriving_;
  grpc::Status end_;

  std::mutex mutex_;
  bool writing_ = true;  // Starting the call counts as a write.
  std::deque<grpc::ByteBuffer> waiting_;
};

RawStreams::RawStreams(std::span<const Client> clients) {
  for (const Client& client : clients) {
    streams_.push_back(std::make_unique<Stream>(streams_.size(), client.transport_, queue_));
  }
}

RawStreams::~RawStreams() {
  Cancel();
  ShutDownAndDrain(queue_);
}

void RawStreams::Send(size_t stream, const grpc::ByteBuffer& tick) { streams_[stream]->Send(tick); }

absl::StatusOr<RawStreams::Answer> RawStreams::Next() {
  while (true) {
    absl::StatusOr<std::optional<Answer>> answer = Next(std::chrono::milliseconds::max());
    if (!answer.ok()) return answer.status();
    if (answer->has_value()) return **std::move(answer);
  }
}

absl::StatusOr<std::optional<RawStreams::Answer>> RawStreams::Next(
    std::chrono::milliseconds patience) {
  const auto deadline = DeadlineAfter(patience);
  while (true) {
    void* event = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&event, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) {
      return std::nullopt;
    }
    const auto [stream, operation] = *static_cast<Stream::Tag*>(event);
    if (auto result = stream->Continue(operation, ok)) return *std::move(result);
  }
}

void RawStreams::Cancel() {
  for (const std::unique_ptr<Stream>& stream : streams_) stream->Cancel();
}

}  // namespace sinew

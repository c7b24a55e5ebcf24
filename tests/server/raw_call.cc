#include "tests/server/raw_call.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <chrono>

namespace sinew::test {

RawCall::RawCall(const std::string& address, const std::string& method,
                 grpc::ChannelArguments arguments) {
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  context_.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(2));
  grpc::GenericStub stub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  call_ = stub.PrepareCall(&context_, method, &queue_);
  call_->StartCall(this);
  Await();
}

RawCall::~RawCall() {
  if (!finished_) {
    context_.TryCancel();
    Finish().IgnoreError();
  }
  queue_.Shutdown();
  Await();
}

bool RawCall::Write(const std::string& bytes) {
  const grpc::Slice slice(bytes);
  call_->Write(grpc::ByteBuffer(&slice, 1), this);
  return Await();
}

std::optional<std::string> RawCall::Read() {
  grpc::ByteBuffer buffer;
  call_->Read(&buffer, this);
  grpc::Slice slice;
  if (!Await() || !buffer.DumpToSingleSlice(&slice).ok()) return std::nullopt;
  return std::string(slice.begin(), slice.end());
}

absl::Status RawCall::Finish() {
  finished_ = true;
  call_->WritesDone(this);
  Await();
  while (Read()) {
  }
  grpc::Status status;
  call_->Finish(&status, this);
  Await();
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

bool RawCall::Await() {
  void* tag = nullptr;
  bool ok = false;
  return queue_.Next(&tag, &ok) && ok;
}

absl::Status SendRaw(const std::string& address, const std::string& method,
                     const std::string& bytes) {
  RawCall call(address, method);
  call.Write(bytes);
  return call.Finish();
}

}  // namespace sinew::test

#include "client/cpp/errors.h"

#include "absl/strings/cord.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "sinew/v1/service.pb.h"

namespace sinew {
namespace {

constexpr char kErrorInfoUrl[] = "type.googleapis.com/google.rpc.ErrorInfo";

v1::ErrorInfo InfoOf(const absl::Status& error) {
  v1::ErrorInfo info;
  if (!info.ParseFromString(std::string(error.GetPayload(kErrorInfoUrl).value_or(absl::Cord()))))
    info.Clear();
  return info;
}

}  // namespace

std::string CodeOf(const absl::Status& error) {
  if (v1::ErrorInfo info = InfoOf(error); !info.reason().empty()) return info.reason();
  const absl::string_view text = error.message();  // The client's own errors have no details.
  const absl::string_view code =
      text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-"));
  return absl::StartsWith(text.substr(code.size()), ": ") ? std::string(code) : "";
}

std::string LimitOf(const absl::Status& error) {
  return (*InfoOf(error).mutable_metadata())["limit"];
}

absl::Status FromGrpc(const grpc::Status& status) {
  absl::Status error(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
  v1::ErrorDetails details;
  if (error.ok() || !details.ParseFromString(status.error_details())) return error;
  for (const v1::ErrorDetails::Detail& detail : details.details()) {
    if (detail.value().domain() != "sinew") continue;  // A proxy may give details of its own.
    error.SetPayload(kErrorInfoUrl, absl::Cord(detail.value().SerializeAsString()));
  }
  return error;
}

namespace client_internal {

bool IsTransient(const absl::Status& failure) {
  using enum absl::StatusCode;
  switch (failure.code()) {
    case kUnavailable:
    case kDeadlineExceeded:
    // These three are how a stream ends when a proxy resets it.
    case kCancelled:
    case kInternal:
    case kUnknown:
      return true;
    case kResourceExhausted:  // gRPC resets a stream, any stream, when its buffers are full.
      return CodeOf(failure).empty();
    case kNotFound:
      return CodeOf(failure) != "scene-deleted";
    default:
      return false;
  }
}

bool IsFull(const absl::Status& failure) {
  const std::string limit = LimitOf(failure);
  return limit == "memory_bytes" || limit == "load_percent";
}

bool HasEndedElsewhere(const absl::Status& failure) {
  return absl::IsAborted(failure) || CodeOf(failure) == "scene-deleted";
}

bool IsStallOrCrash(const absl::Status& failure) {
  return absl::IsDeadlineExceeded(failure) ||
         (CodeOf(failure).empty() && !absl::IsResourceExhausted(failure));
}

absl::Status Silence(std::chrono::milliseconds patience) {
  return absl::DeadlineExceededError(absl::StrFormat(
      "timeout: no frame came for %g s", std::chrono::duration<double>(patience).count()));
}

absl::Status NotAFrame() {
  return absl::DataLossError("malformed: the answer is not the frame that was due");
}

}  // namespace client_internal
}  // namespace sinew

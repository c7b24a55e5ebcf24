#include "solvers/c_api/call.h"

#include <climits>
#include <string>

namespace sinew {
namespace {

static_assert(SINEW_INVALID_ARGUMENT == static_cast<int>(absl::StatusCode::kInvalidArgument) &&
              SINEW_RESOURCE_EXHAUSTED == static_cast<int>(absl::StatusCode::kResourceExhausted) &&
              SINEW_FAILED_PRECONDITION ==
                  static_cast<int>(absl::StatusCode::kFailedPrecondition) &&
              SINEW_INTERNAL == static_cast<int>(absl::StatusCode::kInternal));

thread_local std::string error_text;
thread_local const char* last_error = "";

}  // namespace

void KeepError(const absl::Status& status) {
  last_error = (error_text = std::string(status.message())).c_str();
}

void KeepError(const char* literal) { last_error = literal; }

absl::Status Parse(const void* bytes, size_t size, const char* name, const char* type,
                   google::protobuf::MessageLite& message) {
  if (size > INT_MAX) {
    return absl::ResourceExhaustedError(
        absl::StrCat("limit-exceeded: ", name, ": it is over the 2 GiB of a message; split it up"));
  }
  if (message.ParseFromArray(bytes, static_cast<int>(size))) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("malformed: ", name, ": it is not a binary ", type,
                                                 "; check its size and its type, and that "
                                                 "its strings are UTF-8"));
}

}  // namespace sinew

const char* sinew_last_error() { return sinew::last_error; }

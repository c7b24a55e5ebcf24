// What every function of the C library does at its edge: checks pointers, parses messages, and
// turns failures into a status and a text.
#pragma once

#include <google/protobuf/message_lite.h>

#include <cstddef>
#include <initializer_list>
#include <new>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "sinew/sinew.h"

namespace sinew {

struct Pointer {
  const char* name;
  bool usable;
};

inline Pointer Input(const char* name, const void* bytes, size_t size) {
  return {name, bytes != nullptr || size == 0};
}

// For sinew_last_error. A literal is not copied, so it needs no memory.
void KeepError(const absl::Status& status);
void KeepError(const char* literal);

// Every call that can fail runs inside this, so that no exception reaches C.
template <typename Work>
sinew_status Call(std::initializer_list<Pointer> pointers, Work work) noexcept {
  try {
    absl::Status status;
    for (const auto& [name, usable] : pointers) {
      if (usable) continue;
      status.Update(
          absl::InvalidArgumentError(absl::StrCat("missing: ", name, ": it is NULL; give one")));
    }
    if (status.ok()) status = work();
    if (!status.ok()) KeepError(status);
    return status.raw_code();
  } catch (const std::bad_alloc&) {
    KeepError("out-of-memory: the system gave no more; lower the scene's limits");
    return SINEW_RESOURCE_EXHAUSTED;
  } catch (...) {
    KeepError("internal: the engine could not go on; the system may be out of threads");
    return SINEW_INTERNAL;
  }
}

absl::Status Parse(const void* bytes, size_t size, const char* name, const char* type,
                   google::protobuf::MessageLite& message);

}  // namespace sinew

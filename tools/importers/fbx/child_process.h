// Runs work that may crash, hang or use up the memory, where it can do no harm.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>

#include "absl/functional/function_ref.h"

namespace sinew {

struct ChildLimits {
  size_t memory_bytes;            // Beyond what this process has.
  std::chrono::seconds cpu_time;  // So a busy machine changes nothing. The clock has 20 times this.
};

enum class ChildFailure : uint8_t { kNotStarted, kCrashed, kOutOfMemory, kOutOfTime };
using ChildResult = std::variant<std::string, ChildFailure>;

// Forks, and returns what `work` returns in the child. The child has no other thread, so `work`
// must need no lock that one of those may hold. It calls `waiting` a few times a second.
ChildResult RunInChildProcess(absl::FunctionRef<std::string()> work, const ChildLimits& limits,
                              absl::FunctionRef<void()> waiting);

}  // namespace sinew

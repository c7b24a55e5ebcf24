// The search for the highest load that a server keeps up with.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace sinew::load {

enum class Saturation : uint8_t {
  kKeptUp,
  kMarginal,  // It failed, but by a few slow ticks, as one stall of the machine can cause.
  kOverloaded,
};

// Doubles or halves the load from `start` until the answer changes, and then bisects to within 5%.
// A marginal load is tried once more. It returns the highest load from 1 to `most` that kept
// up, or 0, or the first error of `attempt`.
absl::StatusOr<uint64_t> FindCapacity(
    uint64_t start, uint64_t most,
    absl::FunctionRef<absl::StatusOr<Saturation>(uint64_t load)> attempt);

}  // namespace sinew::load

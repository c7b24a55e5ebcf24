#include "tools/load/capacity.h"

#include <algorithm>

namespace sinew::load {

absl::StatusOr<uint64_t> FindCapacity(
    uint64_t start, uint64_t most,
    absl::FunctionRef<absl::StatusOr<Saturation>(uint64_t load)> attempt) {
  uint64_t good = 0;
  uint64_t bad = most + 1;
  for (uint64_t load = std::clamp<uint64_t>(start, 1, most);;) {
    absl::StatusOr<Saturation> saturation = attempt(load);
    if (saturation.ok() && *saturation == Saturation::kMarginal) saturation = attempt(load);
    if (!saturation.ok()) return saturation.status();
    (*saturation == Saturation::kKeptUp ? good : bad) = load;

    const bool bracketed = bad <= most;
    if (bad - good == 1 || (bracketed && bad - good <= good / 20)) return good;
    load = bracketed ? (good + bad) / 2 : std::min(2 * good, most);
  }
}

}  // namespace sinew::load

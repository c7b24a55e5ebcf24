// A host that notes what its scene asks for, and refuses what is over a bound.
#pragma once

#include <algorithm>
#include <cstdint>

#include "sinew/engine/scene_host.h"

namespace sinew::test {

struct RecordingHost : SceneHost {
  absl::Status Grow(const Footprint& total) override {
    if (total.held > most_held) return absl::ResourceExhaustedError("limit-exceeded: no room");
    granted = {std::max(granted.held, total.held), std::max(granted.saved, total.saved)};
    return absl::OkStatus();
  }

  absl::Status Borrow(uint64_t bytes) override {
    if (bytes > most_borrowed) return absl::ResourceExhaustedError("limit-exceeded: no room");
    borrowed += bytes;
    return absl::OkStatus();
  }

  uint64_t most_held = UINT64_MAX;
  uint64_t most_borrowed = UINT64_MAX;
  Footprint granted;  // The most so far.
  uint64_t borrowed = 0;
};

}  // namespace sinew::test

// The most that a scene's census can come to. It supposes that everything asked for is granted, and
// that nothing is taken away.
#pragma once

#include <cstdint>

#include "solvers/scene/memory/census.h"

namespace sinew {

uint64_t MostBytesAfter(const v1::Tick& tick, const MemorySources& scene);

// Of a new scene. Neither has BytesOfSettings or BytesOfLeftovers.
uint64_t MostBytesOfCreated(const v1::Scene& description, const Limits& limits);
uint64_t MostBytesOfRestored(const v1::SavedScene& saved, const Limits& limits);

}  // namespace sinew

// The ways in which one walker differs from the next, which follow from its seed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace sinew {

enum class Trait : uint8_t { kPhase, kTempo, kFirstFoot };

// From 0 to 1. The multiples of an irrational number are spread more evenly than random ones, so no
// run of ids happens to be in step.
inline float TraitOf(uint64_t seed, Trait trait) {
  // 2^64 over the golden ratio, over the plastic number and over its square.
  constexpr std::array<uint64_t, 3> kSteps = {0x9E3779B97F4A7C15, 0xC13FA9A902A6328F,
                                              0x91E10DA5C79E7B1D};
  return static_cast<float>(seed * kSteps[static_cast<size_t>(trait)] >> 48) * 0x1p-16F;
}

}  // namespace sinew

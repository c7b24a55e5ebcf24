// Mixes the bits of a number, for hashes, checksums and seeds.
#pragma once

#include <cstdint>

namespace sinew {

// SplitMix64's finaliser: every bit of the result depends on every bit of `word`.
constexpr uint64_t Scrambled(uint64_t word) {
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
  word = (word ^ word >> 27) * 0x94D049BB133111EB;
  return word ^ word >> 31;
}

}  // namespace sinew

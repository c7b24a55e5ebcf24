// By slicing (Kounavis and Berry, 2005): each of 16 bytes looks up its own share of the remainder.
// It is here so that a game that ships the engine need not build zlib for one function.
#include "solvers/format/crc32.h"

#include <array>
#include <cstddef>

namespace sinew {
namespace {

constexpr uint32_t kReversedPolynomial = 0xEDB88320;
constexpr size_t kSliceBytes = 16;

// [n][byte]: the remainder of `byte` with n zero bytes after it.
constexpr auto kRemainders = [] {
  std::array<std::array<uint32_t, 256>, kSliceBytes> tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t rest = byte;
    for (int bit = 0; bit < 8; ++bit) rest = (rest >> 1) ^ ((rest & 1) * kReversedPolynomial);
    tables[0][byte] = rest;
  }
  for (size_t n = 1; n < kSliceBytes; ++n) {
    for (size_t byte = 0; byte < 256; ++byte) {
      tables[n][byte] = (tables[n - 1][byte] >> 8) ^ tables[0][tables[n - 1][byte] & 0xFF];
    }
  }
  return tables;
}();

}  // namespace

uint32_t Crc32(std::string_view bytes, uint32_t before) {
  uint32_t rest = ~before;
  for (; bytes.size() >= kSliceBytes; bytes.remove_prefix(kSliceBytes)) {
    uint32_t next = 0;
#pragma GCC unroll 16
    for (size_t after = 0; after < kSliceBytes; ++after) {
      // The first four bytes come last, since only they must wait for the slice before.
      const size_t i = kSliceBytes - 1 - after;
      const uint32_t carried = i < 4 ? rest >> (8 * i) : 0;
      next ^= kRemainders[after][(static_cast<uint8_t>(bytes[i]) ^ carried) & 0xFF];
    }
    rest = next;
  }
  for (const char byte : bytes) {
    rest = (rest >> 8) ^ kRemainders[0][(static_cast<uint8_t>(byte) ^ rest) & 0xFF];
  }
  return ~rest;
}

}  // namespace sinew

#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace sinew {

// Some of a list of names, as a bit for each.
struct NameBits {
  using Scalar = uint32_t;
  static constexpr size_t kWords = 4;
  static constexpr size_t kMostNames = 32 * kWords;

  static NameBits All() { return {{~0U, ~0U, ~0U, ~0U}}; }
  // None for no number.
  static NameBits Only(std::optional<size_t> number) {
    NameBits bits;
    if (number) bits.Add(*number);
    return bits;
  }

  void Add(size_t number) { words[number / 32] |= 1U << (number % 32); }

  std::optional<size_t> First() const {
    for (size_t i = 0; i < kWords; ++i) {
      if (words[i] != 0) return 32 * i + static_cast<size_t>(std::countr_zero(words[i]));
    }
    return std::nullopt;
  }

  bool operator==(const NameBits&) const = default;

  std::array<uint32_t, kWords> words{};
};

}  // namespace sinew

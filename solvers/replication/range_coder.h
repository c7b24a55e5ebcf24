// An adaptive binary range coder, with carries held back as in Martin's and LZMA's.
//
// The writer and the reader have the same calls: each takes the value to write, which the reader
// ignores, and returns the value that was coded. So a layout is written once, for both.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace sinew::replication {

// The odds of one kind of bit, by the Krichevsky-Trofimov estimator.
class Odds {
 public:
  // The part of `range` that stands for a 0.
  uint32_t Split(uint32_t range) const { return range / (weights_[0] + weights_[1]) * weights_[0]; }

  void Learn(bool bit) {
    weights_[bit] += 2;
    if (weights_[0] + weights_[1] <= kMostWeight) return;
    for (uint16_t& weight : weights_) weight = (weight + 1) / 2;
  }

 private:
  static constexpr int kMostWeight = 1024;

  std::array<uint16_t, 2> weights_ = {1, 1};
};

inline constexpr uint32_t kLeastRange = 1U << 24;

class RangeWriter {
 public:
  static constexpr bool kReads = false;

  struct Mark {
    uint64_t low = 0;
    uint32_t range = UINT32_MAX;
    size_t held = 0;  // Bytes that a carry may still change: `first_held`, and then 0xFFs.
    uint8_t first_held = 0;
    size_t written = 0;
  };

  // Appends to `bytes`.
  explicit RangeWriter(std::string& bytes) : bytes_(bytes), at_{.written = bytes.size()} {}

  bool Bit(Odds& odds, bool bit) {
    Narrow(odds.Split(at_.range), bit);
    odds.Learn(bit);
    return bit;
  }
  bool EvenBit(bool bit) {
    Narrow(at_.range / 2, bit);
    return bit;
  }

  // The size that `bytes` would have after Finish.
  size_t size() const { return at_.written + at_.held + 1; }
  Mark mark() const { return at_; }
  void GoBack(const Mark& mark) {
    at_ = mark;
    bytes_.resize(mark.written);
  }

  // One more byte puts the number within the range, if the reader takes zeros to follow it.
  void Finish() {
    at_.low = (at_.low + kLeastRange - 1) & ~uint64_t{kLeastRange - 1};
    ShiftOut();
    Release(0);
  }

 private:
  void Narrow(uint32_t split, bool bit) {
    at_.low += bit ? split : 0;
    at_.range = bit ? at_.range - split : split;
    for (; at_.range < kLeastRange; at_.range <<= 8) ShiftOut();
  }

  void ShiftOut() {
    const uint64_t top = at_.low >> 24;
    if (top != 0xFF) Release(static_cast<uint8_t>(top >> 8));
    if (at_.held++ == 0) at_.first_held = static_cast<uint8_t>(top);
    at_.low = at_.low % kLeastRange << 8;
  }

  void Release(uint8_t carry) {
    if (at_.held == 0) return;
    bytes_.push_back(static_cast<char>(at_.first_held + carry));
    bytes_.append(at_.held - 1, static_cast<char>(0xFF + carry));
    at_.held = 0;
    at_.written = bytes_.size();
  }

  std::string& bytes_;
  Mark at_;
};

class RangeReader {
 public:
  static constexpr bool kReads = true;

  explicit RangeReader(std::string_view bytes) : bytes_(bytes) {
    for (int i = 0; i < 4; ++i) ShiftIn();
  }

  bool Bit(Odds& odds, bool /*unknown*/) {
    const bool bit = Narrow(odds.Split(range_));
    odds.Learn(bit);
    return bit;
  }
  bool EvenBit(bool /*unknown*/) { return Narrow(range_ / 2); }

  // It has read just what a writer that stopped here would have written; or more than that.
  bool at_end() const { return read_ == bytes_.size() + kImpliedZeros; }
  bool past_end() const { return read_ > bytes_.size() + kImpliedZeros; }

 private:
  static constexpr size_t kImpliedZeros = 3;

  bool Narrow(uint32_t split) {
    const bool bit = code_ >= split;
    code_ -= bit ? split : 0;
    range_ = bit ? range_ - split : split;
    for (; range_ < kLeastRange; range_ <<= 8) ShiftIn();
    return bit;
  }

  void ShiftIn() {
    code_ = code_ << 8 | (read_ < bytes_.size() ? static_cast<uint8_t>(bytes_[read_]) : 0);
    ++read_;
  }

  std::string_view bytes_;
  size_t read_ = 0;
  uint32_t code_ = 0;
  uint32_t range_ = UINT32_MAX;
};

inline int WidthOf(uint64_t value) { return static_cast<int>(std::bit_width(value)); }
inline uint64_t Magnitude(int64_t value) {
  return value < 0 ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
}

// The lowest `count` bits of `value`, the highest first.
template <typename Coder>
uint64_t CodeBits(Coder& coder, int count, uint64_t value) {
  uint64_t coded = 0;
  while (count-- > 0) coded = coded << 1 | coder.EvenBit((value >> count & 1) != 0);
  return coded;
}

// A value that is known to be `width` bits wide, so its leading 1 goes without saying.
template <typename Coder>
uint64_t CodeOfWidth(Coder& coder, int width, uint64_t value) {
  return width == 0 ? 0 : uint64_t{1} << (width - 1) | CodeBits(coder, width - 1, value);
}

// The odds of each bit of a count in unary. Those past the last share its odds.
using CountOdds = std::array<Odds, 12>;

template <typename Coder>
int CodeCount(Coder& coder, CountOdds& odds, int most, int count) {
  constexpr int kLast = std::tuple_size_v<CountOdds> - 1;
  int coded = 0;
  while (coded < most && coder.Bit(odds[std::min(coded, kLast)], coded < count)) ++coded;
  return coded;
}

// An Elias gamma code whose width is adaptive.
template <typename Coder>
uint64_t CodeNumber(Coder& coder, CountOdds& odds, uint64_t value) {
  return CodeOfWidth(coder, CodeCount(coder, odds, 64, WidthOf(value)), value);
}

// `value`, as its difference from `guess`, modulo 2^64.
template <typename Coder>
uint64_t CodeNear(Coder& coder, CountOdds& odds, uint64_t guess, uint64_t value) {
  const auto difference = static_cast<int64_t>(value - guess);
  const uint64_t magnitude = CodeNumber(coder, odds, Magnitude(difference));
  return magnitude != 0 && coder.EvenBit(difference < 0) ? guess - magnitude : guess + magnitude;
}

}  // namespace sinew::replication

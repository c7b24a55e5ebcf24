// One rotation in a packed v1::RotationFormat, which geometry.proto describes. It works in single
// precision, with halves rounded to even, as the engine's kernels do.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numbers>
#include <span>

#include "sinew/v1/geometry.pb.h"

namespace sinew {

class SmallestThree {
 public:
  explicit SmallestThree(v1::RotationFormat format)
      : bytes_(format == v1::SMALLEST_THREE_32 ? 4 : 6),
        bits_(format == v1::SMALLEST_THREE_32 ? 10 : 15),
        middle_((1 << (bits_ - 1)) - 1),
        steps_in_one_(static_cast<float>(std::numbers::sqrt2 * middle_)) {}

  size_t bytes() const { return bytes_; }

  // Into the lowest bytes.
  uint64_t Pack(std::span<const float, 4> q) const {
    const auto largest = std::ranges::max_element(q, {}, [](float part) { return std::abs(part); });
    const float scale = std::copysign(steps_in_one_, *largest);
    uint64_t packed = largest - q.begin();
    for (auto part = q.end(); part != q.begin();) {
      if (--part == largest) continue;
      const int64_t steps = std::clamp<int64_t>(std::llrint(*part * scale), -middle_, middle_);
      packed = packed << bits_ | (steps + middle_);
    }
    return packed;
  }

  std::array<float, 4> Unpack(std::span<const char> item) const {
    uint64_t packed = 0;
    std::memcpy(&packed, item.data(), bytes_);
    const size_t largest = packed >> 3 * bits_ & 3;
    std::array<float, 4> q{};
    float square = 0;
    for (size_t i = 0; i < q.size(); ++i) {
      if (i == largest) continue;
      const int steps = static_cast<int>(packed % (1 << bits_)) - middle_;
      q[i] = static_cast<float>(steps) * (1 / steps_in_one_);
      square += q[i] * q[i];
      packed >>= bits_;
    }
    q[largest] = std::sqrt(std::max(1 - square, 0.0F));
    return q;
  }

 private:
  size_t bytes_;
  int bits_;  // For each component.
  int middle_;
  float steps_in_one_;
};

}  // namespace sinew

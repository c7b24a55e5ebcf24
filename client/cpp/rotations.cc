#include "sinew/client/rotations.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numbers>

#include "sinew/columns.h"

namespace sinew {
namespace {

// In single precision, with halves rounded to even, as the engine does it.
struct Packer {
  explicit Packer(v1::RotationFormat format)
      : bytes(format == v1::SMALLEST_THREE_32 ? 4 : 6),
        bits(format == v1::SMALLEST_THREE_32 ? 10 : 15),
        middle((1 << (bits - 1)) - 1),
        steps_in_one(static_cast<float>(std::numbers::sqrt2 * middle)) {}

  uint64_t Pack(std::span<const float, 4> q) const {
    const auto largest = std::ranges::max_element(q, {}, [](float part) { return std::abs(part); });
    const float scale = std::copysign(steps_in_one, *largest);
    uint64_t packed = largest - q.begin();
    for (auto part = q.end(); part != q.begin();) {
      if (--part == largest) continue;
      const int64_t steps = std::clamp<int64_t>(std::llrint(*part * scale), -middle, middle);
      packed = packed << bits | (steps + middle);
    }
    return packed;
  }

  void Unpack(uint64_t packed, std::span<float, 4> q) const {
    const size_t largest = packed >> 3 * bits & 3;
    float square = 0;
    for (size_t i = 0; i < q.size(); ++i) {
      if (i == largest) continue;
      q[i] =
          static_cast<float>(static_cast<int>(packed % (1 << bits)) - middle) * (1 / steps_in_one);
      square += q[i] * q[i];
      packed >>= bits;
    }
    q[largest] = std::sqrt(std::max(1 - square, 0.0F));
  }

  size_t bytes;
  int bits;  // For each component.
  int middle;
  float steps_in_one;
};

}  // namespace

std::string PackRotations(std::span<const float> rotations, v1::RotationFormat format) {
  if (format == v1::FLOAT32) return ToColumn(rotations);
  const Packer packer(format);
  std::string column;
  column.reserve(rotations.size() / 4 * packer.bytes);
  for (; rotations.size() >= 4; rotations = rotations.subspan(4)) {
    const uint64_t packed = packer.Pack(rotations.first<4>());
    column.append(reinterpret_cast<const char*>(&packed), packer.bytes);
  }
  return column;
}

std::vector<float> UnpackRotations(const std::string& column, v1::RotationFormat format) {
  if (format == v1::FLOAT32) {
    const std::span<const float> numbers = ReadColumn<float>(column);
    return {numbers.begin(), numbers.end() - numbers.size() % 4};
  }
  const Packer packer(format);
  std::vector<float> rotations(column.size() / packer.bytes * 4);
  for (size_t i = 0; i < rotations.size() / 4; ++i) {
    uint64_t packed = 0;
    std::memcpy(&packed, &column[i * packer.bytes], packer.bytes);
    packer.Unpack(packed, std::span(rotations).subspan(4 * i).first<4>());
  }
  return rotations;
}

}  // namespace sinew

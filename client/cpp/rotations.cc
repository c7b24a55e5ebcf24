#include "sinew/client/rotations.h"

#include <algorithm>
#include <cstdint>

#include "sinew/columns.h"
#include "solvers/format/smallest_three.h"

namespace sinew {

std::string PackRotations(std::span<const float> rotations, v1::RotationFormat format) {
  if (format == v1::FLOAT32) return ToColumn(rotations);
  const SmallestThree packing(format);
  std::string column;
  column.reserve(rotations.size() / 4 * packing.bytes());
  for (; rotations.size() >= 4; rotations = rotations.subspan(4)) {
    const uint64_t packed = packing.Pack(rotations.first<4>());
    column.append(reinterpret_cast<const char*>(&packed), packing.bytes());
  }
  return column;
}

std::vector<float> UnpackRotations(const std::string& column, v1::RotationFormat format) {
  if (format == v1::FLOAT32) {
    const std::span<const float> numbers = ReadColumn<float>(column);
    return {numbers.begin(), numbers.end() - numbers.size() % 4};
  }
  const SmallestThree packing(format);
  std::vector<float> rotations(column.size() / packing.bytes() * 4);
  for (size_t i = 0; i < rotations.size() / 4; ++i) {
    std::ranges::copy(packing.Unpack(std::span(column).subspan(i * packing.bytes())),
                      &rotations[4 * i]);
  }
  return rotations;
}

}  // namespace sinew

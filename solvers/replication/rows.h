// Numbers from columns and lists that no engine may have checked.
#pragma once

#include <cstring>
#include <string_view>

#include "solvers/base/values.h"

namespace sinew::replication {

// `otherwise` if the column is too short.
template <typename Item>
Item ItemOr(std::string_view column, size_t index, Item otherwise) {
  if (index < column.size() / sizeof(Item)) {
    std::memcpy(static_cast<void*>(&otherwise), &column[index * sizeof(Item)], sizeof(Item));
  }
  return otherwise;
}

// Each leaves `part` alone if the engine would refuse the value.
inline void SetVector(const Vec3d& value, const Range& range, Vec3d& part) {
  if (range.Holds(value)) part = value;
}

inline void SetRotation(const Quatf& value, Quatd& part) {
  if (const std::optional<Quatf> unit = UnitRotation(value)) part = unit->As<double>();
}

inline Transformd TransformOf(const v1::Transform& message) {
  Problems unlisted(0);
  return ReadTransform(message, Path(), unlisted);
}

inline Transformd TransformInRow(std::string_view positions, std::string_view rotations,
                                 std::string_view scales, size_t row) {
  Transformd read;
  SetVector(ItemOr(positions, row, Vec3d{}), kPositionRange, read.translation);
  SetRotation(ItemOr(rotations, row, Quatf{}), read.rotation);
  SetVector(ItemOr(scales, row, Vec3f{1, 1, 1}).As<double>(), kScaleRange, read.scale);
  return read;
}

}  // namespace sinew::replication

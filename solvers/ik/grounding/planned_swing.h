// A footstep planner knows where a swing will end, and has chosen its tread. It tells any grounder
// of that foot, which would otherwise guess from the last swing and choose again.
#pragma once

#include <algorithm>
#include <optional>

#include "solvers/core/compiler.h"

namespace sinew {

// The column holds the level way that the swing has still to go, in character space, or this.
inline constexpr float kUnplannedSwing = -1;

inline std::string PlannedSwingName(BoneIndex ankle, const Compiler& compiler) {
  return ColumnKey("planned_swing", compiler.schema().bone_names[Number(ankle)]);
}

inline Column<float> DeclarePlannedSwing(BoneIndex ankle, Compiler& compiler) {
  return compiler.schema().layout.Add(PlannedSwingName(ankle, compiler), ColumnKind::kDerived,
                                      kUnplannedSwing);
}

// Nothing if no stage before this one plans that foot.
inline std::optional<Column<float>> FindPlannedSwing(BoneIndex ankle, const Compiler& compiler) {
  const std::span<const Layout::Info> columns = compiler.schema().layout.columns();
  const auto found =
      std::ranges::find(columns, PlannedSwingName(ankle, compiler), &Layout::Info::name);
  return found != columns.end() ? std::optional(Column<float>{found->line}) : std::nullopt;
}

}  // namespace sinew

#include "solvers/scene/input/input_column.h"

#include <limits>
#include <vector>

#include "absl/strings/str_cat.h"

namespace sinew {
namespace {

// A quick test of many values at once. If it fails, they may still be good.
template <typename Value>
bool AreAllGood(std::string_view bytes, const Range& range) {
  if constexpr (std::is_same_v<Value, Quatf>) {
    return FloatsAreWithin(bytes, std::numeric_limits<float>::max());
  } else if constexpr (std::is_same_v<Value, Vec3d>) {
    return DoublesAreWithin(bytes, range.max);
  } else if constexpr (std::is_same_v<Value, Vec3f> || std::is_same_v<Value, float>) {
    // Each such bound is a float, or rounds down to one.
    return range.min == -range.max && !range.whole &&
           FloatsAreWithin(bytes, static_cast<float>(range.max));
  } else {
    return false;
  }
}

// The test of one value, and the slow report of a value that fails it.
bool IsGood(const Quatf& rotation, const Range&) { return UnitRotation(rotation).has_value(); }
bool IsGood(const NameBits&, const Range&) { return true; }
bool IsGood(uint64_t id, const Range& range) { return range.Holds(static_cast<double>(id)); }
bool IsGood(const auto& value, const Range& range) { return range.Holds(value); }

template <typename Value>
void ReportBad(const Value& value, const InputColumn<Value>& column, const Path& path,
               Problems& problems) {
  if constexpr (std::is_same_v<Value, Quatf>) {
    ReadRotation(value, path, problems);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    CheckInputNumber(static_cast<double>(value), column.range, column.limit, path, problems);
  } else if constexpr (!std::is_same_v<Value, NameBits>) {
    ReadVector(value.template As<double>(), column.range, path, problems);
  }
}

template <typename Value>
void CheckValuesOf(const InputColumn<Value>& column, std::span<BlockRow> rows, const Path& path,
                   Problems& problems, BadNumbers& bad_numbers) {
  if (column.bytes.empty() || column.packing != Packing::kFloats) return;
  if (!column.choices.empty()) {
    const Range indices = {0, static_cast<double>(column.choices.size() - 1), true};
    CheckValuesOf(InputColumn<uint32_t>{.field = column.field,
                                        .bytes = column.bytes,
                                        .range = indices,
                                        .filled = column.filled},
                  rows, path, problems, bad_numbers);
    return;
  }
  const size_t width = column.items_in_row();
  const size_t row_bytes = column.row_bytes();
  // Most of a message with many rigs is other groups' rows.
  const bool much_is_ours = 4 * rows.size() * row_bytes >= column.bytes.size();
  if (much_is_ours && AreAllGood<Value>(column.bytes, column.range)) return;
  for (BlockRow& row : rows) {
    if (!column.Reads(row.number) ||
        (width > 1 &&
         AreAllGood<Value>(column.bytes.substr(row.number * row_bytes, row_bytes), column.range))) {
      continue;
    }
    for (size_t item = row.number * width; item < (row.number + 1) * width; ++item) {
      const auto value = ItemAt<Value>(column.bytes, item);
      if (IsGood(value, column.range)) continue;
      if (row.guarded && column.untrusted) {
        const size_t bone = column.bones == nullptr ? 0 : (*column.bones)[item % width];
        bad_numbers.Add(row.group->rig().schema, row.number,
                        *column.untrusted + static_cast<uint32_t>(bone), column.column[bone]);
        continue;
      }
      problems.set_session(row.session->id);
      ReportBad(value, column, path.Item(column.field, static_cast<int64_t>(item)), problems);
      row.bad = true;
      break;
    }
  }
}

}  // namespace

bool BoneList::Check(const Path& pose, std::string_view field, Problems& problems) const {
  if (listed_.empty()) return true;
  thread_local std::vector<bool> seen;
  seen.assign(all_, false);
  for (size_t i = 0; i < listed_.size(); ++i) {
    const uint32_t bone = listed_[i];
    const Path at = pose.Item(field, static_cast<int64_t>(i));
    if (bone >= all_) {
      problems.Error(code::kUnknownBone, at,
                     absl::StrCat("no bone ", bone, "; the rig's run from 0 to ", all_ - 1));
      return false;
    }
    if (seen[bone]) {
      problems.Error(code::kDuplicate, at,
                     absl::StrCat("bone ", bone, " is listed twice; remove one"));
      return false;
    }
    seen[bone] = true;
  }
  return true;
}

bool CheckColumnLength(std::string_view bytes, size_t rows, size_t row_bytes, const Path& path,
                       Problems& problems, const char* more_mend) {
  if (bytes.size() == rows * row_bytes) return true;
  problems.Error(code::kWrongLength, path,
                 absl::StrCat("it has ", bytes.size(), " bytes; give ", row_bytes, " for each of ",
                              rows, " rows, ", rows * row_bytes, " in all", more_mend));
  return false;
}

void CheckInputNumber(double value, const Range& range, std::string_view limit, const Path& path,
                      Problems& problems) {
  if (limit.empty()) {
    ReadNumber(value, range, path, problems);
  } else {
    problems.WithinLimit(static_cast<uint64_t>(value), static_cast<uint64_t>(range.max), limit,
                         path);
  }
}

void CheckValues(const AnyInputColumn& column, std::span<BlockRow> rows, const Path& message,
                 Problems& problems, BadNumbers& bad_numbers) {
  std::visit([&](const auto& typed) { CheckValuesOf(typed, rows, message, problems, bad_numbers); },
             column);
}

}  // namespace sinew

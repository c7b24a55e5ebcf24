// One column of a Block message, and the session column that it feeds.
#pragma once

#include <bit>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

#include "solvers/batch/wire_kernel.h"
#include "solvers/scene/input/update_rules.h"

namespace sinew {

static_assert(std::endian::native == std::endian::little, "Blocks are read and written by memcpy.");

// Item `index` of a column of bytes, which need not be aligned.
template <typename Value>
Value ItemAt(std::string_view bytes, size_t index) {
  Value value;
  std::memcpy(&value, bytes.data() + index * sizeof(Value), sizeof(Value));
  return value;
}

// One session's row of the message.
struct BlockRow {
  Session* session;
  Group* group;  // The one that it is in, or is moving to.
  uint32_t number;
  bool bad = false;
};

template <typename Value>
struct Feed {
  size_t items_in_row() const { return bones == nullptr ? 1 : bones->size(); }
  size_t row_bytes() const {
    if (!choices.empty()) return sizeof(uint32_t);
    return items_in_row() * (packing == Packing::kFloats ? sizeof(Value) : BytesOf(packing));
  }
  bool Reads(size_t row) const { return filled.empty() || filled[row] != 0; }

  std::string_view field;
  std::string_view bytes;
  Column<Value> column;
  Range range{};                    // Rotations have none.
  std::optional<Value> otherwise;   // What every row gets if `bytes` is empty. Nothing: an error.
  const BoneList* bones = nullptr;  // A row has an item for each; `column` is then bone 0's.
  std::string_view filled;          // A row that has a 0 here gets a default `Value`.
  std::span<const Value> choices;   // If there are any, `bytes` holds indices into them.
  Packing packing = Packing::kFloats;
  bool skips_zeros = false;  // A row of 0 changes nothing.
  std::string_view limit;    // The name of the limit that `range` ends at, if it does.
};

// Whether `bytes` is `rows` times `row_bytes` long; an error if not.
bool CheckColumnLength(std::string_view bytes, size_t rows, size_t row_bytes, const Path& path,
                       Problems& problems, const char* more_mend = "");
// For a Block.Names whose list is empty.
void ReportNoNames(const Path& names, Problems& problems);

}  // namespace sinew

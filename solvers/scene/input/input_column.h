// One column of a Block message, and the column of the sessions that it is written to.
#pragma once

#include <bit>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "solvers/batch/wire_kernel.h"
#include "solvers/scene/group.h"
#include "solvers/scene/input/bad_numbers.h"

namespace sinew {

static_assert(std::endian::native == std::endian::little, "Blocks are read and written by memcpy.");

// Item `index` of a column of bytes, which need not be aligned.
template <typename Value>
Value ItemAt(std::string_view bytes, size_t index) {
  Value value;
  std::memcpy(&value, bytes.data() + index * sizeof(Value), sizeof(Value));
  return value;
}

// The bones that a pose's arrays cover.
class BoneList {
 public:
  // An empty `listed` is every bone, in order. It must outlive this.
  BoneList(const google::protobuf::RepeatedField<uint32_t>& listed, const Skeleton& skeleton)
      : listed_(listed.data(), static_cast<size_t>(listed.size())), all_(skeleton.bone_count()) {}

  // Whether each is a bone, and is listed once.
  bool Check(const Path& pose, std::string_view field, Problems& problems) const;

  size_t size() const { return listed_.empty() ? all_ : listed_.size(); }
  size_t operator[](size_t i) const { return listed_.empty() ? i : listed_[i]; }
  const uint32_t* listed() const { return listed_.empty() ? nullptr : listed_.data(); }
  bool covers_all() const { return size() == all_; }

 private:
  std::span<const uint32_t> listed_;
  size_t all_;
};

// One session's row of the message.
struct BlockRow {
  Session* session;
  Group* group;  // The one that it is in, or is moving to.
  uint32_t number;
  bool bad = false;
  bool guarded = false;
};

template <typename Value>
struct InputColumn {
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
  // If a player's client may have chosen it: its number for BadNumbers, or bone 0's.
  std::optional<uint32_t> untrusted;
};

template <typename Value>
InputColumn<Value> Untrusted(uint32_t input, InputColumn<Value> column) {
  column.untrusted = input;
  return column;
}

template <typename... Values>
using InputColumnOf = std::variant<InputColumn<Values>...>;
using AnyInputColumn =
    InputColumnOf<float, int32_t, uint32_t, uint64_t, Vec3f, Vec3d, Quatf, NameBits>;

// Whether `bytes` is `rows` times `row_bytes` long; an error if not.
bool CheckColumnLength(std::string_view bytes, size_t rows, size_t row_bytes, const Path& path,
                       Problems& problems, const char* more_mend = "");

// An error unless `range` holds `value`. If the range ends at a limit, `limit` is its name.
void CheckInputNumber(double value, const Range& range, std::string_view limit, const Path& path,
                      Problems& problems);

// Reports each of `rows` that has a bad number in `column`, and marks it; or, if the row is
// guarded and the column untrusted, adds the number to `bad_numbers`. `message` is the path of the
// message that has the column.
void CheckValues(const AnyInputColumn& column, std::span<BlockRow> rows, const Path& message,
                 Problems& problems, BadNumbers& bad_numbers);

}  // namespace sinew

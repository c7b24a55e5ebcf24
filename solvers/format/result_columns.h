// The table of a ResultBlock's columns that have a row for each session. The engine sizes, fills
// and thins a block by it, and recordings and load tests compare blocks by it.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "sinew/v1/frame.pb.h"
#include "sinew/v1/scene.pb.h"

namespace sinew {

// What the sessions of one ResultBlock return. The counts are for each session.
struct ResultShape {
  const v1::Output& output;
  size_t rotations;
  size_t translations;
  size_t scales;
  size_t points;
  size_t offsets;
  size_t matrices;
  size_t curves;
  bool has_roots;
  bool has_root_rotations;
};

struct ResultColumn {
  enum class Item : uint8_t { kOther, kRotationOfBone, kTranslationOfBone, kScaleOfBone };

  size_t ItemBytes(v1::RotationFormat format) const {
    if (item != Item::kRotationOfBone || format == v1::FLOAT32) return item_bytes;
    return format == v1::SMALLEST_THREE_32 ? 4 : 6;
  }

  // One session's bytes, in a block of `rows`.
  std::string_view Row(const v1::ResultBlock& block, size_t row, size_t rows) const {
    const std::string_view bytes = (block.*get)();
    return bytes.substr(bytes.size() / rows * row, bytes.size() / rows);
  }

  std::string_view name;  // What one session's part of it is called.
  const std::string& (v1::ResultBlock::*get)() const;
  std::string* (v1::ResultBlock::*edit)();
  size_t item_bytes;
  size_t (*items)(const ResultShape& shape);  // In a row.
  Item item = Item::kOther;
};

// The bones of one part of a Pose or a ResultBlock. Empty if it has every bone, in order.
template <typename Message>
const google::protobuf::RepeatedField<uint32_t>& BonesOf(const Message& message,
                                                         ResultColumn::Item item) {
  using enum ResultColumn::Item;
  if (item == kTranslationOfBone && !message.translated_bones().empty())
    return message.translated_bones();
  if (item == kScaleOfBone && !message.scaled_bones().empty()) return message.scaled_bones();
  return message.bones();
}

// `items` is an expression of a ResultShape, `shape`.
#define SINEW_RESULT_COLUMN(field, item_bytes, items)                     \
  &v1::ResultBlock::field, &v1::ResultBlock::mutable_##field, item_bytes, \
      []([[maybe_unused]] const ResultShape& shape) -> size_t { return (items); }

inline constexpr auto kResultColumns = std::to_array<ResultColumn>({
    {"id", SINEW_RESULT_COLUMN(ids, 8, 1)},
    {"rotation", SINEW_RESULT_COLUMN(rotations, 16, shape.rotations),
     ResultColumn::Item::kRotationOfBone},
    {"translation", SINEW_RESULT_COLUMN(translations, 12, shape.translations),
     ResultColumn::Item::kTranslationOfBone},
    {"scale", SINEW_RESULT_COLUMN(scales, 12, shape.scales), ResultColumn::Item::kScaleOfBone},
    {"world_positions", SINEW_RESULT_COLUMN(world_positions, 24, shape.points)},
    {"world_rotations", SINEW_RESULT_COLUMN(world_rotations, 16, shape.points)},
    {"world_scales", SINEW_RESULT_COLUMN(world_scales, 12, shape.points)},
    {"world_offsets", SINEW_RESULT_COLUMN(world_offsets, 12, shape.offsets)},
    {"root", SINEW_RESULT_COLUMN(root_positions, 24, shape.has_roots ? 1 : 0)},
    {"root_rotation", SINEW_RESULT_COLUMN(root_rotations, 16, shape.has_root_rotations ? 1 : 0)},
    {"curves", SINEW_RESULT_COLUMN(curve_values, 4, shape.curves)},
    {"skinning_matrices", SINEW_RESULT_COLUMN(skinning_matrices, 64, shape.matrices)},
    {"level", SINEW_RESULT_COLUMN(levels, 4, shape.output.level() ? 1 : 0)},
    {"checksum", SINEW_RESULT_COLUMN(checksums, 8, shape.output.checksum() ? 1 : 0)},
});

#undef SINEW_RESULT_COLUMN

// A column's place in the table. A name that is not there does not compile.
struct ResultColumnIndex {
  // NOLINTNEXTLINE(google-explicit-constructor): callers write only the name.
  consteval ResultColumnIndex(const char* name) {
    while (kResultColumns.at(number).name != name) ++number;
  }

  size_t number = 0;
};

}  // namespace sinew

// The one list of a Block's columns, and of the session columns that they feed.
#pragma once

#include <bit>
#include <cstring>
#include <string_view>

#include "sinew/v1/tick.pb.h"
#include "solvers/scene/update_rules.h"

namespace sinew {

static_assert(std::endian::native == std::endian::little, "Blocks are read and written by memcpy.");

// Item `index` of a column of bytes, which need not be aligned.
template <typename Value>
Value ItemAt(std::string_view bytes, size_t index) {
  Value value;
  std::memcpy(&value, bytes.data() + index * sizeof(Value), sizeof(Value));
  return value;
}

template <typename Value>
struct Feed {
  size_t items_in_row() const { return bones == nullptr ? 1 : bones->size(); }
  bool Reads(size_t row) const { return filled.empty() || filled[row] != 0; }

  std::string_view field;
  std::string_view bytes;
  Column<Value> column;
  Range range{};                    // Rotations have none.
  std::optional<Value> otherwise;   // What every row gets if `bytes` is empty. Nothing: an error.
  const BoneList* bones = nullptr;  // A row has an item for each; `column` is then bone 0's.
  std::string_view filled;          // A row that has a 0 here gets a default `Value`.
};

// Whether `bytes` is `rows` times `row_bytes` long; an error if not.
bool CheckColumnLength(std::string_view bytes, size_t rows, size_t row_bytes, const Path& path,
                       Problems& problems);

inline PoseChange PoseChangeOf(const v1::Block& block, const BoneList& bones) {
  const uint32_t parts = (block.rotations().empty() ? 0 : kRotations) |
                         (block.translations().empty() ? 0 : kTranslations) |
                         (block.scales().empty() ? 0 : kScales);
  return {.some = parts, .all = bones.covers_all() ? parts : 0};
}

struct FeedSource {
  const v1::Block& block;
  size_t rows;
  const Schema& schema;
  const BoneList& bones;
  const Limits& limits;
  const Path& path;
  Problems& problems;
};

template <typename Visit>
void VisitTargetFeeds(const FeedSource& source, const v1::Block::Targets& targets, const Path& at,
                      const Visit& visit) {
  const std::optional<uint32_t> number =
      source.schema.slot_names.Resolve(targets.slot(), at.Field("slot"), source.problems);
  const SlotReference reference =
      ReadSlotReference(targets, !targets.rotations().empty(), source.limits, at, source.problems);
  const std::string_view filled = targets.filled();
  if (!filled.empty())
    CheckColumnLength(filled, source.rows, 1, at.Field("filled"), source.problems);
  if (!number) return;

  const SlotColumns& slot = source.schema.slots[*number];
  visit(Feed<uint32_t>{.column = slot.flags, .otherwise = reference.flags, .filled = filled}, at);
  visit(Feed<AnchorKey>{.column = slot.anchor, .otherwise = reference.anchor}, at);
  visit(
      Feed<Vec3d>{"positions", targets.positions(), slot.position, kPositionRange, {}, {}, filled},
      at);
  visit(Feed<Quatf>{"rotations", targets.rotations(), slot.rotation, {}, Quatf{}, {}, filled}, at);
}

// Calls `visit(feed, path of its message)` for each, and reports the names that do not resolve.
template <typename Visit>
void VisitFeeds(const FeedSource& source, const Visit& visit) {
  const v1::Block& block = source.block;
  const Schema& schema = source.schema;
  const Path& path = source.path;
  const auto if_given = [&](const auto& feed) {
    if (!feed.bytes.empty()) visit(feed, path);
  };

  if (!block.root_positions().empty() || !block.root_rotations().empty() ||
      !block.root_scales().empty()) {
    const RootColumns& root = schema.root;
    visit(Feed<Vec3d>{"root_positions", block.root_positions(), root.position, kPositionRange,
                      Vec3d{}},
          path);
    visit(Feed<Quatf>{"root_rotations", block.root_rotations(), root.rotation, {}, Quatf{}}, path);
    visit(Feed<Vec3f>{"root_scales", block.root_scales(), root.scale, kScaleRange, Vec3f{1, 1, 1}},
          path);
  }

  const PoseColumns& pose = schema.input;
  const BoneList* bones = &source.bones;
  if_given(Feed<Quatf>{"rotations", block.rotations(), pose.rotations, {}, {}, bones});
  if_given(Feed<Vec3f>{
      "translations", block.translations(), pose.translations, kPositionRange, {}, bones});
  if_given(Feed<Vec3f>{"scales", block.scales(), pose.scales, kScaleRange, {}, bones});
  if_given(Feed<float>{"global_weights", block.global_weights(), schema.global_weight, kUnitRange});

  for (int i = 0; i < block.targets_size(); ++i) {
    VisitTargetFeeds(source, block.targets(i), path.Item("targets", i), visit);
  }
  for (int i = 0; i < block.parameters_size(); ++i) {
    const v1::Block::Parameters& values = block.parameters(i);
    const Path at = path.Item("parameters", i);
    if (auto number =
            schema.parameter_names.Resolve(values.name(), at.Field("name"), source.problems)) {
      const ParameterColumn& parameter = schema.parameters[*number];
      visit(Feed<float>{"values", values.values(), parameter.value, parameter.range}, at);
    }
  }
}

}  // namespace sinew

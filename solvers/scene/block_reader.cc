#include "solvers/scene/block_reader.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "solvers/scene/block_feeds.h"

namespace sinew {
namespace {

using BlockRows = std::span<BlockReader::Row>;

// The quick test, and the slow report of a value that fails it.
bool IsGood(const Quatf& rotation, const Range&) { return UnitRotation(rotation).has_value(); }
bool IsGood(const NameBits&, const Range&) { return true; }
bool IsGood(uint64_t id, const Range& range) { return range.Holds(static_cast<double>(id)); }
bool IsGood(const auto& value, const Range& range) { return range.Holds(value); }

template <typename Value>
void ReportBad(const Value& value, const Range& range, const Path& path, Problems& problems) {
  if constexpr (std::is_same_v<Value, Quatf>) {
    ReadRotation(value, path, problems);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    ReadNumber(static_cast<double>(value), range, path, problems);
  } else if constexpr (!std::is_same_v<Value, NameBits>) {
    ReadVector(value.template As<double>(), range, path, problems);
  }
}

Quatf Stored(const Quatf& rotation) { return UnitRotation(rotation).value_or(Quatf{}); }
auto Stored(const auto& value) { return value; }

template <typename Value>
void CheckValues(const Feed<Value>& feed, BlockRows rows, const Path& path, Problems& problems) {
  if (feed.bytes.empty()) return;
  if (!feed.choices.empty()) {
    const Range indices = {0, static_cast<double>(feed.choices.size() - 1), true};
    CheckValues(
        Feed<uint32_t>{
            .field = feed.field, .bytes = feed.bytes, .range = indices, .filled = feed.filled},
        rows, path, problems);
    return;
  }
  const size_t width = feed.items_in_row();
  for (BlockReader::Row& row : rows) {
    if (!feed.Reads(row.number)) continue;
    for (size_t item = row.number * width; item < (row.number + 1) * width; ++item) {
      const auto value = ItemAt<Value>(feed.bytes, item);
      if (IsGood(value, feed.range)) continue;
      problems.set_session(row.id);
      ReportBad(value, feed.range, path.Item(feed.field, static_cast<int64_t>(item)), problems);
      row.bad = true;
      break;
    }
  }
}

template <typename Value>
void WriteValues(const Feed<Value>& feed, BlockRows rows) {
  const size_t width = feed.items_in_row();
  for (const BlockReader::Row& row : rows) {
    if (row.bad) continue;
    if (!feed.Reads(row.number)) {
      row.lane.Set(feed.column, Value{});
    } else if (feed.bytes.empty()) {
      row.lane.Set(feed.column, feed.otherwise.value_or(Value{}));
    } else if (!feed.choices.empty()) {
      row.lane.Set(feed.column, feed.choices[ItemAt<uint32_t>(feed.bytes, row.number)]);
    } else if (feed.bones == nullptr) {
      row.lane.Set(feed.column, Stored(ItemAt<Value>(feed.bytes, row.number)));
    } else {
      for (size_t i = 0; i < width; ++i) {
        row.lane.Set(feed.column[(*feed.bones)[i]],
                     Stored(ItemAt<Value>(feed.bytes, row.number * width + i)));
      }
    }
  }
}

template <typename Value>
Value EntityPart(std::string_view bytes, size_t row, const Value& otherwise) {
  return bytes.empty() ? otherwise : ItemAt<Value>(bytes, row);
}

}  // namespace

bool CheckColumnLength(std::string_view bytes, size_t rows, size_t row_bytes, const Path& path,
                       Problems& problems) {
  if (bytes.size() == rows * row_bytes) return true;
  problems.Error(code::kWrongLength, path,
                 absl::StrCat("it has ", bytes.size(), " bytes; give ", row_bytes, " for each of ",
                              rows, " rows, ", rows * row_bytes, " in all"));
  return false;
}

void BlockReader::Apply(const v1::Block& block, const Path& path) {
  if (block.has_entities()) ApplyEntities(block.entities(), path.Field("entities"));
  if (!FindRows(block, path)) return;

  const auto differ = [](const Row& a, const Row& b) { return a.group != b.group; };
  if (std::ranges::adjacent_find(rows_, differ) != rows_.end()) {
    std::ranges::sort(rows_, [](const Row& a, const Row& b) {
      return a.group == b.group ? a.number < b.number : a.group->name() < b.group->name();
    });
  }
  for (auto first = rows_.begin(); first != rows_.end();) {
    const auto last =
        std::find_if(first, rows_.end(), [&](const Row& row) { return differ(*first, row); });
    ApplyToGroup(block, {first, last}, path);
    first = last;
  }
}

void BlockReader::ApplyEntities(const v1::Block::Entities& entities, const Path& path) {
  const auto count = static_cast<size_t>(entities.names_size());
  const auto fits = [&](std::string_view bytes, size_t row_bytes, std::string_view field) {
    return bytes.empty() ||
           CheckColumnLength(bytes, count, row_bytes, path.Field(field), problems_);
  };
  if (!fits(entities.positions(), sizeof(Vec3d), "positions") ||
      !fits(entities.rotations(), sizeof(Quatf), "rotations") ||
      !fits(entities.scales(), sizeof(Vec3f), "scales")) {
    return;
  }
  for (int i = 0; i < entities.names_size(); ++i) {
    const auto row = static_cast<size_t>(i);
    const uint64_t errors = problems_.error_count();
    const Transformd world = {
        ReadVector(EntityPart(entities.positions(), row, Vec3d{}), kPositionRange,
                   path.Item("positions", i), problems_),
        ReadRotation(EntityPart(entities.rotations(), row, Quatf{}), path.Item("rotations", i),
                     problems_)
            .As<double>(),
        ReadVector(EntityPart(entities.scales(), row, Vec3f{1, 1, 1}).As<double>(), kScaleRange,
                   path.Item("scales", i), problems_)};
    if (problems_.error_count() > errors) continue;
    SetEntity(entities.names(i), world, limits_, path.Item("names", i), problems_, anchors_);
  }
}

bool BlockReader::FindRows(const v1::Block& block, const Path& path) {
  const std::string_view ids = block.ids();
  const size_t count = ids.size() / sizeof(uint64_t);
  if (!CheckColumnLength(ids, count, sizeof(uint64_t), path.Field("ids"), problems_) ||
      !problems_.WithinLimit(count, limits_.sessions, "sessions", path.Field("ids"))) {
    return false;
  }
  if (count == 0 && (block.has_shared() || !block.spawn().empty() || !block.has_entities())) {
    problems_.Warning(code::kMissing, path.Field("ids"),
                      "the block has no ids, so it changes no session");
  }
  const auto id_path = [&](size_t row) { return path.Item("ids", static_cast<int64_t>(row)); };

  if (!block.spawn().empty()) {
    Group* group = population_.FindGroup(block.spawn(), path.Field("spawn"));
    if (group == nullptr) return false;
    for (size_t row = 0; row < count; ++row) {
      problems_.set_session(ItemAt<uint64_t>(ids, row));
      population_.Spawn(ItemAt<uint64_t>(ids, row), *group, id_path(row));
    }
    problems_.set_session(0);
  }
  Group* destination = nullptr;
  if (!block.shared().rig().empty()) {
    const Path shared = path.Field("shared");
    destination = population_.FindGroup(block.shared().rig(), shared.Field("rig"));
    if (destination == nullptr) return false;
  }

  rows_.clear();
  for (size_t row = 0; row < count; ++row) {
    const auto id = ItemAt<uint64_t>(ids, row);
    problems_.set_session(id);
    if (Place* place = population_.FindSession(id, id_path(row))) {
      rows_.push_back({row, id, place, destination != nullptr ? destination : place->group});
    }
  }
  return true;
}

void BlockReader::ApplyToGroup(const v1::Block& block, std::span<Row> rows, const Path& path) {
  Group& group = *rows.front().group;
  const Schema& schema = group.rig().schema;
  const BoneList bones(block.bones(), schema.skeleton);
  const size_t count = block.ids().size() / sizeof(uint64_t);
  const FeedSource source = {block, count, schema, bones, limits_, path, problems_};

  // Names and lengths, which every session depends on.
  problems_.set_session(0);
  const uint64_t errors = problems_.error_count();
  const Path shared_path = path.Field("shared");
  shared_.Read(block.shared(), schema, shared_path);
  bones.Check(path, problems_);
  const std::string_view stands = block.stand_on_ground();
  if (!stands.empty())
    CheckColumnLength(stands, count, 1, path.Field("stand_on_ground"), problems_);
  VisitFeeds(source, [&](const auto& feed, const Path& at) {
    if (feed.bytes.empty() && feed.otherwise) return;
    CheckColumnLength(feed.bytes, count, feed.row_bytes(), at.Field(feed.field), problems_);
  });
  if (problems_.error_count() > errors) return;

  VisitFeeds(source,
             [&](const auto& feed, const Path& at) { CheckValues(feed, rows, at, problems_); });

  // A move fills the gap that it leaves, so no lane is known until all have moved.
  for (Row& row : rows) {
    problems_.set_session(row.id);
    row.bad = row.bad || !population_.Move(*row.place, group, shared_path.Field("rig"));
  }
  const PoseChange pose = PoseChangeOf(block, bones);
  const bool moves_roots = HasRoots(block) || block.has_root_entities();
  for (Row& row : rows) {
    if (row.bad) continue;
    row.lane = row.place->lane();
    if (block.has_shared()) shared_.Apply(*row.place);
    if (!stands.empty()) population_.SetStanding(*row.place, stands[row.number] != 0);
    if (pose.some != 0) BeginPose(*row.place, pose);
    if (moves_roots) row.place->block().roots_stale = true;
    if (!block.sockets().empty()) row.place->block().stale = kWholePose;
  }
  if (FollowsSessions(block)) population_.may_have_followers = true;
  VisitFeeds(source, [&](const auto& feed, const Path&) { WriteValues(feed, rows); });
}

}  // namespace sinew

#include "solvers/scene/input/block_reader.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/scene/input/session_inputs.h"

namespace sinew {
namespace {

using BlockRows = std::span<BlockRow>;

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
void ReportBad(const Value& value, const Feed<Value>& feed, const Path& path, Problems& problems) {
  const Range& range = feed.range;
  if constexpr (std::is_same_v<Value, uint32_t>) {
    if (!feed.limit.empty()) {
      problems.WithinLimit(value, static_cast<uint64_t>(range.max), feed.limit, path);
      return;
    }
  }
  if constexpr (std::is_same_v<Value, Quatf>) {
    ReadRotation(value, path, problems);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    ReadNumber(static_cast<double>(value), range, path, problems);
  } else if constexpr (!std::is_same_v<Value, NameBits>) {
    ReadVector(value.template As<double>(), range, path, problems);
  }
}

template <typename Value>
void CheckValues(const Feed<Value>& feed, BlockRows rows, const Path& path, Problems& problems) {
  if (feed.bytes.empty() || feed.packing != Packing::kFloats) return;
  if (!feed.choices.empty()) {
    const Range indices = {0, static_cast<double>(feed.choices.size() - 1), true};
    CheckValues(
        Feed<uint32_t>{
            .field = feed.field, .bytes = feed.bytes, .range = indices, .filled = feed.filled},
        rows, path, problems);
    return;
  }
  const size_t width = feed.items_in_row();
  const size_t row_bytes = feed.row_bytes();
  // Most of a message with many rigs is other groups' rows.
  const bool much_is_ours = 4 * rows.size() * row_bytes >= feed.bytes.size();
  if (much_is_ours && AreAllGood<Value>(feed.bytes, feed.range)) return;
  for (BlockRow& row : rows) {
    if (!feed.Reads(row.number) ||
        (width > 1 &&
         AreAllGood<Value>(feed.bytes.substr(row.number * row_bytes, row_bytes), feed.range))) {
      continue;
    }
    for (size_t item = row.number * width; item < (row.number + 1) * width; ++item) {
      const auto value = ItemAt<Value>(feed.bytes, item);
      if (IsGood(value, feed.range)) continue;
      problems.set_session(row.session->id);
      ReportBad(value, feed, path.Item(feed.field, static_cast<int64_t>(item)), problems);
      row.bad = true;
      break;
    }
  }
}

template <typename Value>
Value EntityPart(std::string_view bytes, size_t row, const Value& otherwise) {
  return bytes.empty() ? otherwise : ItemAt<Value>(bytes, row);
}

}  // namespace

bool CheckColumnLength(std::string_view bytes, size_t rows, size_t row_bytes, const Path& path,
                       Problems& problems, const char* more_mend) {
  if (bytes.size() == rows * row_bytes) return true;
  problems.Error(code::kWrongLength, path,
                 absl::StrCat("it has ", bytes.size(), " bytes; give ", row_bytes, " for each of ",
                              rows, " rows, ", rows * row_bytes, " in all", more_mend));
  return false;
}

void ReportNoNames(const Path& names, Problems& problems) {
  problems.Error(code::kMissing, names.Field("names"),
                 "the list is empty; give the names that `indices` choose from");
}

void BlockReader::EndTick() {
  // One odd tick after another could otherwise leave each delivery as large as a whole message.
  constexpr size_t kMostKeptLines = size_t{1} << 16;
  guesses_used_ = 0;
  deliveries_used_ = 0;
  waiting_.clear();
  size_t lines = 0;
  for (const Delivery& delivery : deliveries_) lines += delivery.lines_held();
  if (lines > kMostKeptLines) deliveries_.clear();
}

void BlockReader::Flush() {
  for (Block* block : waiting_) Unpack(block->sessions[0]->group->rig().schema, *block);
  waiting_.clear();
  deliveries_used_ = 0;
}

void BlockReader::Apply(const v1::Block& block, const Path& path) {
  // What is shared is written at once, and must come after the messages before.
  constexpr size_t kMostDeliveries = 4096;
  if (block.has_shared() || deliveries_used_ > kMostDeliveries) Flush();
  if (block.has_entities()) ApplyEntities(block.entities(), path.Field("entities"));
  if (!FindRows(block, path)) return;

  const auto differ = [](const BlockRow& a, const BlockRow& b) { return a.group != b.group; };
  if (std::ranges::adjacent_find(rows_, differ) != rows_.end()) SortRowsByGroup();
  for (auto first = rows_.begin(); first != rows_.end() && !budget_.exceeded();) {
    const auto last =
        std::find_if(first, rows_.end(), [&](const BlockRow& row) { return differ(*first, row); });
    ApplyToGroup(block, {first, last}, path);
    first = last;
  }
}

// By their rigs' names, keeping their order.
void BlockReader::SortRowsByGroup() {
  for (const auto& [name, group] : population_.groups()) group->tally = 0;
  for (const BlockRow& row : rows_) ++row.group->tally;
  size_t first = 0;
  for (const auto& [name, group] : population_.groups())
    first += std::exchange(group->tally, first);
  sorted_rows_.resize(rows_.size());
  for (const BlockRow& row : rows_) sorted_rows_[row.group->tally++] = row;
  std::swap(rows_, sorted_rows_);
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
  guesses_.resize(std::max(guesses_.size(), guesses_used_ + count));
  for (uint32_t row = 0; row < count; ++row) {
    const auto id = ItemAt<uint64_t>(ids, row);
    Session*& session = guesses_[guesses_used_++];
    if (session == nullptr || session->id != id || id == 0) {
      problems_.set_session(id);
      session = population_.FindSession(id, id_path(row));
      if (session == nullptr) continue;
    }
    rows_.push_back({session, destination != nullptr ? destination : session->group, row});
  }
  return true;
}

void BlockReader::ApplyToGroup(const v1::Block& block, std::span<BlockRow> rows, const Path& path) {
  Group& group = *rows.front().group;
  const Schema& schema = group.rig().schema;
  if (deliveries_used_ == deliveries_.size()) deliveries_.emplace_back();
  Delivery& delivery = deliveries_[deliveries_used_++];
  delivery.feeds.clear();
  delivery.choices_used = 0;
  const BoneList& bones = delivery.bones.emplace(block.bones(), schema.skeleton);
  const size_t count = block.ids().size() / sizeof(uint64_t);
  const FeedSource source = {block, count, schema, bones, limits_, path, problems_};

  // Names and lengths, which every session depends on.
  problems_.set_session(0);
  const uint64_t errors = problems_.error_count();
  const Path shared_path = path.Field("shared");
  if (block.has_shared()) shared_.Read(block.shared(), group, shared_path);
  bones.Check(path, problems_);
  plays_.Read(block, count, *schema.animator, path, problems_);
  const std::string_view stands = block.stand_on_ground();
  if (!stands.empty())
    CheckColumnLength(stands, count, 1, path.Field("stand_on_ground"), problems_);
  uint64_t row_work = UpdateWork(schema) + static_cast<uint64_t>(block.plays_size());
  if (block.has_shared()) row_work += shared_.Work();
  VisitFeeds(source, [&](const auto& feed, const Path& at) {
    ++row_work;
    if (feed.bytes.empty() && feed.otherwise) return;
    CheckColumnLength(feed.bytes, count, feed.row_bytes(), at.Field(feed.field), problems_,
                      feed.bones == nullptr ? "" : ", or list other bones in `bones`");
  });
  if (!budget_.Spend(rows.size() * row_work, path, problems_) || problems_.error_count() > errors)
    return;

  VisitFeeds(source, [&](const auto& feed, const Path& at) {
    CheckValues(feed, rows, at, problems_);
    delivery.Add(feed);
  });
  plays_.Check(rows, path, problems_);
  delivery.pose = PoseChangeOf(block, bones);
  delivery.moves_roots = HasRoots(block) || block.has_root_entities();
  delivery.moves_sockets = !block.sockets().empty();
  if (FollowsSessions(block)) population_.may_have_followers = true;

  // A move fills the gap that it leaves, so no lane is known until all have moved.
  for (BlockRow& row : block.has_shared() ? rows : BlockRows()) {
    problems_.set_session(row.session->id);
    row.bad = row.bad || !population_.Move(*row.session, group, shared_path.Field("rig"));
    if (!row.bad) shared_.Apply(*row.session);
  }
  const bool sets_detail = SetsDetail(block);
  for (const BlockRow& row :
       stands.empty() && plays_.empty() && !sets_detail ? BlockRows() : rows) {
    if (row.bad) continue;
    if (!stands.empty()) population_.SetStanding(*row.session, stands[row.number] != 0);
    if (sets_detail) population_.ReviewPeriod(*row.session);
    plays_.Apply(row);
  }
  if (!delivery.feeds.empty()) Post(delivery, rows);
}

void BlockReader::Post(const Delivery& delivery, std::span<const BlockRow> rows) {
  for (const BlockRow& row : rows) {
    if (row.bad) continue;
    std::vector<Parcel>& parcels = row.session->block->parcels;
    if (parcels.empty()) waiting_.push_back(row.session->block);
    if (parcels.empty() || parcels.back().delivery != &delivery) parcels.push_back({&delivery});
    parcels.back().lanes |= LaneMask::Only(row.session->index);
    parcels.back().rows[row.session->index] = row.number;
  }
}

}  // namespace sinew

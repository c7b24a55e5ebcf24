#include "solvers/scene/input/block_reader.h"

#include <algorithm>
#include <utility>

#include "solvers/scene/input/entities.h"
#include "solvers/scene/input/session_inputs.h"

namespace sinew {

void BlockReader::EndTick() {
  // One odd tick after another could otherwise leave each CheckedBlock as large as a whole message.
  constexpr size_t kMostKeptLines = size_t{1} << 16;
  guesses_used_ = 0;
  checked_used_ = 0;
  waiting_.clear();
  size_t lines = 0;
  for (const CheckedBlock& checked : checked_) lines += checked.lines_held();
  if (lines > kMostKeptLines) checked_.clear();
}

void BlockReader::Flush() {
  for (Batch* batch : waiting_) WritePending(batch->sessions[0]->group->rig().schema, *batch);
  waiting_.clear();
  checked_used_ = 0;
}

void BlockReader::Apply(const v1::Block& block, const Path& path) {
  // What is shared is written at once, and must come after the messages before.
  constexpr size_t kMostCheckedBlocks = 4096;
  if (block.has_shared() || checked_used_ > kMostCheckedBlocks) Flush();
  if (block.has_entities())
    SetEntities(block.entities(), limits_, path.Field("entities"), problems_, anchors_);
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
  if (checked_used_ == checked_.size()) checked_.emplace_back();
  CheckedBlock& checked = checked_[checked_used_++];
  checked.Clear();
  ColumnReader reader = {{population_, schema, limits_, path, problems_, checked.effects},
                         block,
                         block.ids().size() / sizeof(uint64_t),
                         checked,
                         plays_};

  problems_.set_session(0);
  const uint64_t errors = problems_.error_count();
  const Path shared_path = path.Field("shared");
  for (BlockRow& row : schema.bad_numbers ? rows : std::span<BlockRow>()) {
    row.guarded = row.number < block.guarded().size()
                      ? block.guarded()[row.number] != 0
                      : IsGuarded(*row.session, block.shared(), group);
  }
  if (block.has_shared()) {
    shared_.Read(block.shared(), group, std::ranges::all_of(rows, &BlockRow::guarded), shared_path);
  }
  ReadInputs(reader);
  const uint64_t row_work =
      UpdateWork(schema) + reader.column_count + (block.has_shared() ? shared_.Work() : 0);
  if (!budget_.Spend(rows.size() * row_work, path, problems_) || problems_.error_count() > errors) {
    return;
  }
  reader.rows = rows;
  ReadInputs(reader);
  checked.bad_numbers.SortByRow();

  // A move fills the gap that it leaves, so no lane is known until all have moved.
  for (BlockRow& row : block.has_shared() ? rows : std::span<BlockRow>()) {
    problems_.set_session(row.session->id);
    row.bad = row.bad || !population_.Move(*row.session, group, shared_path.Field("rig"));
    if (!row.bad) shared_.Apply(*row.session);
  }
  if (checked.effects.concerns_population() || !plays_.empty()) {
    for (const BlockRow& row : rows) {
      if (row.bad) continue;
      checked.effects.Tell(population_, *row.session, row.number);
      plays_.Apply(row);
    }
  }
  if (!checked.columns.empty()) Post(checked, rows);
}

void BlockReader::Post(const CheckedBlock& checked, std::span<const BlockRow> rows) {
  for (const BlockRow& row : rows) {
    if (row.bad) continue;
    std::vector<PendingWrite>& writes = row.session->batch->pending_writes;
    if (writes.empty()) waiting_.push_back(row.session->batch);
    if (writes.empty() || writes.back().block != &checked) writes.push_back({&checked});
    writes.back().lanes |= LaneMask::Only(row.session->index);
    writes.back().rows[row.session->index] = row.number;
  }
}

}  // namespace sinew

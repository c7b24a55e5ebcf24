#include "solvers/scene/input/block_reader.h"

#include <algorithm>
#include <utility>

#include "solvers/scene/input/entities.h"
#include "solvers/scene/input/session_inputs.h"

namespace sinew {

void BlockReader::EndTick() {
  // One odd tick after another could otherwise leave each CheckedBlock, and each RowPlan, as large
  // as a whole message.
  constexpr size_t kMostKeptLines = size_t{1} << 16;
  checked_used_ = 0;
  waiting_.clear();
  size_t lines = 0;
  for (const CheckedBlock& checked : checked_) lines += checked.lines_held();
  if (lines > kMostKeptLines) checked_.clear();

  constexpr size_t kSparePlans = 64;
  row_plans_.resize(std::min(row_plans_.size(), std::exchange(row_plans_used_, 0) + kSparePlans));
  most_rows_read_ = std::max(most_rows_read_, std::exchange(rows_read_, 0));
  size_t bytes = 0;
  for (const RowPlan& plan : row_plans_) bytes += plan.bytes_held();
  if (bytes > (most_rows_read_ + kSparePlans) * RowPlan::kMostBytesForEachRow) row_plans_.clear();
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
  RowPlan* plan = FindRows(block, path);
  if (plan == nullptr) return;
  for (size_t first = 0; first < plan->rows().size() && !budget_.exceeded();) {
    const size_t end = plan->EndOfGroup(first);
    ApplyToGroup(block, *plan, plan->rows().subspan(first, end - first), path);
    first = end;
  }
}

RowPlan* BlockReader::FindRows(const v1::Block& block, const Path& path) {
  const std::string_view ids = block.ids();
  const size_t count = ids.size() / sizeof(uint64_t);
  if (!CheckColumnLength(ids, count, sizeof(uint64_t), path.Field("ids"), problems_) ||
      !problems_.WithinLimit(count, limits_.sessions, "sessions", path.Field("ids"))) {
    return nullptr;
  }
  if (count == 0 && (block.has_shared() || !block.spawn().empty() || !block.has_entities())) {
    problems_.Warning(code::kMissing, path.Field("ids"),
                      "the block has no ids, so it changes no session");
  }
  const auto id_path = [&](size_t row) { return path.Item("ids", static_cast<int64_t>(row)); };

  if (!block.spawn().empty()) {
    Group* group = population_.FindGroup(block.spawn(), path.Field("spawn"));
    if (group == nullptr) return nullptr;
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
    if (destination == nullptr) return nullptr;
  }

  if (row_plans_used_ == row_plans_.size()) row_plans_.emplace_back();
  RowPlan& plan = row_plans_[row_plans_used_++];
  rows_read_ += count;
  plan.Find(ids, destination, population_, path, problems_);
  return &plan;
}

void BlockReader::ApplyToGroup(const v1::Block& block, RowPlan& plan, std::span<BlockRow> rows,
                               const Path& path) {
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
  if (problems_.error_count() > errors) plan.Spoil();
  if (checked.columns.empty()) return;
  for (const auto& [batch, lane_rows] : plan.Deliveries(rows, population_)) {
    if (batch->pending_writes.empty()) waiting_.push_back(batch);
    batch->pending_writes.push_back({lane_rows, &checked});
  }
}

}  // namespace sinew

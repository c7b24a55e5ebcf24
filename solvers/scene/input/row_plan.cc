#include "solvers/scene/input/row_plan.h"

#include <algorithm>
#include <utility>

namespace sinew {

void RowPlan::Find(std::string_view ids, Group* destination, Population& population,
                   const Path& block, Problems& problems) {
  if (destination == nullptr && arrangement_ == population.arrangement() && ids_ == ids) return;
  ids_ = ids;
  arrangement_ = destination == nullptr ? population.arrangement() : 0;
  rows_.clear();
  deliveries_.clear();
  known_.clear();
  guesses_.resize(ids.size() / sizeof(uint64_t));
  for (uint32_t row = 0; row < guesses_.size(); ++row) {
    const auto id = ItemAt<uint64_t>(ids, row);
    Session*& session = guesses_[row];
    if (session == nullptr || session->id != id || id == 0) {
      problems.set_session(id);
      session = population.FindSession(id, block.Item("ids", row));
    }
    if (session == nullptr) {
      Spoil();  // So that it is reported on every tick.
    } else {
      rows_.push_back({session, destination != nullptr ? destination : session->group, row});
    }
  }
  const auto differ = [](const BlockRow& a, const BlockRow& b) { return a.group != b.group; };
  if (std::ranges::adjacent_find(rows_, differ) != rows_.end()) SortByGroup(population);
}

// A counting sort, which keeps their order.
void RowPlan::SortByGroup(const Population& population) {
  for (const auto& [name, group] : population.groups()) group->tally = 0;
  for (const BlockRow& row : rows_) ++row.group->tally;
  size_t first = 0;
  for (const auto& [name, group] : population.groups()) first += std::exchange(group->tally, first);
  unsorted_ = rows_;
  for (const BlockRow& row : unsorted_) rows_[row.group->tally++] = row;
}

size_t RowPlan::EndOfGroup(size_t first) const {
  const auto is_of_first = [&](const BlockRow& row) { return row.group == rows_[first].group; };
  const auto rest = std::span(rows_).subspan(first);
  return first +
         static_cast<size_t>(std::ranges::partition_point(rest, is_of_first) - rest.begin());
}

std::span<const RowPlan::Delivery> RowPlan::Deliveries(std::span<const BlockRow> rows,
                                                       const Population& population) {
  const auto known = std::ranges::find(known_, rows.data(), &Known::first_row);
  if (known != known_.end() && arrangement_ == population.arrangement()) {
    return std::span(deliveries_).subspan(known->first, known->count);
  }
  const size_t first = deliveries_.size();
  for (const BlockRow& row : rows) {
    if (row.bad) continue;
    Batch* batch = row.session->batch;
    const bool is_listed = batch->tally >= first && batch->tally < deliveries_.size() &&
                           deliveries_[batch->tally].batch == batch;
    if (!is_listed) {
      batch->tally = deliveries_.size();
      deliveries_.push_back({batch});
    }
    deliveries_[batch->tally].rows.Add(row.session->index, row.number);
  }
  known_.push_back({rows.data(), first, deliveries_.size() - first});
  return std::span(deliveries_).subspan(first);
}

size_t RowPlan::bytes_held() const {
  return ids_.capacity() + guesses_.capacity() * sizeof(uintptr_t) +
         (rows_.capacity() + unsorted_.capacity()) * sizeof(BlockRow) +
         deliveries_.capacity() * sizeof(Delivery) + known_.capacity() * sizeof(Known);
}

}  // namespace sinew

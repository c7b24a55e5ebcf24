#include "solvers/history/history.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace sinew {
namespace {

// A body that jumps is on a track in two ticks' indices.
static_assert(sizeof(TickRecord::Body) +
                  2 * (sizeof(MotionIndex::Track) + LinearBvh::kBytesForEachBox) <=
              History::kBodyBytes);
static_assert(sizeof(TickRecord::Platform) <= History::kPlatformBytes);

template <typename T>
void ResizeClosely(std::vector<T>& vector, size_t count) {
  FitCapacity(vector, count);
  vector.resize(count);
}

}  // namespace

uint64_t History::BytesOf(const RecordShape& shape) {
  uint64_t bytes =
      shape.bodies * kBodyBytes + shape.numbers * sizeof(float) + shape.platforms * kPlatformBytes;
  for (const auto& list : shape.lists) bytes += list->bytes();
  return bytes;
}

uint64_t History::largest_record_bytes() const {
  return entries_.empty() ? 0 : std::ranges::max_element(entries_, {}, &Entry::bytes)->bytes;
}

TickRecord* History::Add(uint64_t number, const RecordShape& shape) {
  assert(number > last_number_ && "a history's tick numbers rise");
  const uint64_t bytes = BytesOf(shape);
  const bool follows = number == std::exchange(last_number_, number) + 1;
  overflowed_ = bytes > most_bytes_;
  Entry entry;
  while (!entries_.empty()) {
    const bool wanted = follows && entries_.size() <= past_ticks_;
    if (wanted && bytes_ + bytes <= most_bytes_) break;
    overflowed_ = overflowed_ || wanted;
    entry = std::move(entries_.front());
    entries_.erase(entries_.begin());
    bytes_ -= entry.bytes;
    // A ray's work is counted, so an index must not depend on when it was first asked for.
    if (!entries_.empty()) entries_.front().indexed = false;
  }
  if (bytes > most_bytes_) return nullptr;

  entry.record.lists = shape.lists;
  ResizeClosely(entry.record.bodies, shape.bodies);
  ResizeClosely(entry.record.numbers, shape.numbers);
  ResizeClosely(entry.record.platforms, shape.platforms);
  FitCapacity(entry.index.tracks, shape.bodies);
  entry.index.tree.Reset(shape.bodies);
  entry.indexed = false;
  entry.bytes = bytes;
  bytes_ += bytes;
  return &entries_.emplace_back(std::move(entry)).record;
}

const MotionIndex& History::IndexOf(size_t position) {
  Entry& own = entries_[position];
  if (!std::exchange(own.indexed, true)) {
    const TickRecord nothing;
    own.index.Build(position == 0 ? nothing : entries_[position - 1].record, own.record,
                    workspace_);
  }
  return own.index;
}

std::optional<HistorySample> History::At(uint64_t number, double fraction) {
  assert(fraction >= 0 && fraction <= 1 && "a ray's fraction is checked as it is read");
  if (fraction == 1 && number < last_number_) return At(number + 1, 0);
  if (entries_.empty() || number < first_number() || number > last_number_) return std::nullopt;
  const size_t position = number - first_number();
  if (fraction == 0) return HistorySample(entries_[position].record, IndexOf(position));
  if (number == last_number_) return std::nullopt;
  return HistorySample(entries_[position].record, entries_[position + 1].record, fraction,
                       IndexOf(position + 1));
}

}  // namespace sinew

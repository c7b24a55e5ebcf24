#include "solvers/history/history.h"

#include <utility>

namespace sinew {
namespace {

// A body that jumps is on a track in two ticks' indices.
static_assert(sizeof(TickRecord::Body) +
                  2 * (sizeof(MotionIndex::Track) + RayTree::kBytesForEachBox) <=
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

TickRecord* History::Add(uint64_t number, const RecordShape& shape) {
  const uint64_t bytes = BytesOf(shape);
  const bool follows = number == std::exchange(last_number_, number) + 1;
  overflowed_ = bytes > most_bytes_;
  Slot slot;
  while (!slots_.empty()) {
    const bool wanted = follows && slots_.size() <= past_ticks_;
    if (wanted && bytes_ + bytes <= most_bytes_) break;
    overflowed_ = overflowed_ || wanted;
    slot = std::move(slots_.front());
    slots_.erase(slots_.begin());
    bytes_ -= slot.bytes;
    // A ray's work is counted, so an index must not depend on when it was first asked for.
    if (!slots_.empty()) slots_.front().indexed = false;
  }
  if (bytes > most_bytes_) return nullptr;

  slot.record.lists = shape.lists;
  ResizeClosely(slot.record.bodies, shape.bodies);
  ResizeClosely(slot.record.numbers, shape.numbers);
  ResizeClosely(slot.record.platforms, shape.platforms);
  FitCapacity(slot.index.tracks, shape.bodies);
  slot.index.tree.Reset(shape.bodies);
  slot.indexed = false;
  slot.bytes = bytes;
  bytes_ += bytes;
  return &slots_.emplace_back(std::move(slot)).record;
}

const MotionIndex& History::IndexOf(size_t slot) {
  Slot& own = slots_[slot];
  if (!std::exchange(own.indexed, true)) {
    const TickRecord nothing;
    own.index.Build(slot == 0 ? nothing : slots_[slot - 1].record, own.record, workspace_);
  }
  return own.index;
}

std::optional<Moment> History::At(uint64_t number, double fraction) {
  if (fraction == 1 && number < last_number_) return At(number + 1, 0);
  if (slots_.empty() || number < first_number() || number > last_number_) return std::nullopt;
  const size_t slot = number - first_number();
  if (fraction == 0) return Moment(slots_[slot].record, IndexOf(slot));
  if (number == last_number_) return std::nullopt;
  return Moment(slots_[slot].record, slots_[slot + 1].record, fraction, IndexOf(slot + 1));
}

}  // namespace sinew

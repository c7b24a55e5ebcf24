#include "solvers/replication/track.h"

#include <algorithm>
#include <utility>

namespace sinew::replication {
namespace {

constexpr size_t kLeastEntriesKept = 4;  // As many as a segment is made from.
constexpr size_t kMostEntriesKept = kMostEntriesSinceBaseline + 32;

constexpr double kLagInWaits = 1.5;
constexpr double kDecayOfLag = 0.9;  // With each entry.
constexpr double kMostChangeOfPace = 0.25;

double TickOf(const Entry& entry) { return static_cast<double>(entry.tick); }

}  // namespace

void Track::Add(SharedEntry entry) {
  const double lag = kLagInWaits * static_cast<double>(entry->wait);
  lag_ = std::max(lag, lag_ < 1 ? 0 : kDecayOfLag * lag_);
  const auto at = std::ranges::upper_bound(entries_, entry->sequence, {}, &Entry::sequence);
  entries_.insert(at, std::move(entry));
}

void Track::Forget(double tick) {
  // An encoder's baseline only moves on.
  const uint64_t oldest_baseline = std::max(newest().baseline_sequence, newest().epoch);
  const auto is_spare = [&](size_t index) {
    const size_t left = entries_.size() - index;
    return left > kMostEntriesKept ||
           (left > kLeastEntriesKept && entries_[index]->sequence < oldest_baseline &&
            TickOf(*entries_[index + 2]) <= tick - lag_);
  };
  size_t spare = 0;
  while (is_spare(spare)) ++spare;
  entries_.erase(entries_.begin(), entries_.begin() + static_cast<ptrdiff_t>(spare));
}

const Entry* Track::Find(uint64_t sequence) const {
  const auto at = std::ranges::lower_bound(entries_, sequence, {}, &Entry::sequence);
  return at != entries_.end() && (*at)->sequence == sequence ? at->get() : nullptr;
}

const Entry* Track::Play(double tick, std::span<const Quantizer> skeletons) {
  const double elapsed = tick - std::exchange(decoder_tick_, tick);
  const double target = tick - lag_;
  if (shown_ == nullptr) {
    // It appears on time, and falls behind from there.
    const ptrdiff_t index = IndexAt(tick);
    if (index < 0) return nullptr;
    played_ = std::max(target, TickOf(*entries_[index]));
    if (lag_ == 0) played_ = tick;
  } else {
    const double most = kMostChangeOfPace * elapsed;
    played_ = std::clamp(target, played_ + elapsed - most, played_ + elapsed + most);
  }
  played_ = std::min({std::max(played_, TickOf(*entries_.front())), TickOf(newest()), tick});

  const SharedEntry before = shown_;
  if (shown_ == nullptr || played_ >= segment_end_) {
    const ptrdiff_t index = std::max(IndexAt(played_), ptrdiff_t{0});
    shown_ = entries_[index]->pose != nullptr ? entries_[index] : nullptr;
    if (shown_ == nullptr) return nullptr;
    const Entry* to = SetSegment(index, skeletons, segment_);
    segment_end_ = to != nullptr ? TickOf(*to) : 0;
  }
  jumped_ = before == nullptr || before->epoch != shown_->epoch;
  return shown_.get();
}

const Entry* Track::Look(double tick, std::span<const Quantizer> skeletons,
                         Segment& segment) const {
  const ptrdiff_t index = IndexAt(tick);
  if (index < 0 || entries_[index]->pose == nullptr) return nullptr;
  SetSegment(index, skeletons, segment);
  return entries_[index].get();
}

ptrdiff_t Track::IndexAt(double tick) const {
  ptrdiff_t index = std::ssize(entries_) - 1;
  while (index >= 0 && TickOf(*entries_[index]) > tick) --index;
  return index;
}

const Entry* Track::SetSegment(ptrdiff_t index, std::span<const Quantizer> skeletons,
                               Segment& segment) const {
  // Whether a character moves from entry `first` to the next, and does not jump or leave.
  const auto is_joined = [&](ptrdiff_t first) {
    if (first < 0 || first + 1 >= std::ssize(entries_)) return false;
    const Entry& a = *entries_[first];
    const Entry& b = *entries_[first + 1];
    return a.pose != nullptr && b.pose != nullptr && a.epoch == b.epoch &&
           a.skeleton == b.skeleton && a.tick < b.tick;
  };
  const Entry& from = *entries_[index];
  const Entry* before = is_joined(index - 1) ? entries_[index - 1].get() : nullptr;
  const Entry* to = is_joined(index) ? entries_[index + 1].get() : nullptr;
  const Entry* after = to != nullptr && is_joined(index + 1) ? entries_[index + 2].get() : nullptr;
  segment.Set(skeletons[from.skeleton], before, from, to, after);
  return to;
}

}  // namespace sinew::replication

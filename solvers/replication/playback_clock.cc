#include "solvers/replication/playback_clock.h"

#include <algorithm>
#include <iterator>
#include <vector>

namespace sinew::replication {
namespace {

constexpr double kDelayInIntervals = 2.5;
constexpr double kShareOnTime = 0.9;
constexpr double kSecondsOfArrivals = 4;
constexpr size_t kMostArrivals = 256;
constexpr double kSecondsKept = 1.25;

// An error is made up at this pace. Playback that is this far behind skips ahead.
constexpr double kSecondsToSettle = 1;
constexpr double kMostChangeOfRate = 0.5;

double SecondsOf(const Header& header) { return static_cast<double>(header.microseconds) * 1e-6; }

double Quantile(std::vector<double> values, double share) {
  const auto at =
      values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, at);
  return *at;
}

}  // namespace

bool PlaybackClock::IsInOrder(const Header& header) const {
  const auto precedes = [](const Header& a, const Header& b) {
    return a.tick < b.tick ? a.microseconds <= b.microseconds
                           : a.tick == b.tick && a.microseconds == b.microseconds;
  };
  const auto next = timeline_.upper_bound(header.sequence);
  return (next == timeline_.end() || precedes(header, next->second)) &&
         (next == timeline_.begin() || precedes(std::prev(next)->second, header));
}

void PlaybackClock::Observe(const Header& header, double now) {
  timeline_[header.sequence] = header;
  const double oldest = newest_seconds() - 2 * kSecondsKept;
  while (timeline_.size() > kMostBaselineAge ||
         (timeline_.size() > 4 && SecondsOf(std::next(timeline_.begin())->second) < oldest)) {
    timeline_.erase(timeline_.begin());
  }

  // Only neighbours in sequence tell the interval, however many packets are lost.
  std::vector<double> intervals;
  const Header* before = nullptr;
  for (const auto& [sequence, packet] : timeline_) {
    if (before != nullptr && sequence == before->sequence + 1 &&
        packet.microseconds > before->microseconds) {
      intervals.push_back(SecondsOf(packet) - SecondsOf(*before));
    }
    before = &packet;
  }
  if (!intervals.empty()) interval_ = Quantile(std::move(intervals), 0.5);

  std::erase_if(arrivals_, [&](const Arrival& old) { return old.now < now - kSecondsOfArrivals; });
  if (arrivals_.size() == kMostArrivals) arrivals_.pop_front();
  arrivals_.push_back({now, now - SecondsOf(header)});
  std::vector<double> offsets;
  for (const Arrival& arrival : arrivals_) offsets.push_back(arrival.offset);
  offset_ = Quantile(std::move(offsets), kShareOnTime);
}

double PlaybackClock::Advance(double now) {
  if (timeline_.empty()) return 0;
  const double target = now - offset_ - delay_.value_or(kDelayInIntervals * interval_);
  const double elapsed = std::max(now - last_now_.value_or(now), 0.0);
  const double reachable = std::min(target, newest_seconds());
  if (!last_now_ || reachable - seconds_ > kSecondsToSettle) {
    seconds_ = reachable;
  } else {
    const double error = target - (seconds_ + elapsed);
    const double most = kMostChangeOfRate * elapsed;
    const double step =
        elapsed + std::clamp(error * std::min(elapsed / kSecondsToSettle, 1.0), -most, most);
    // As it runs out of packets it slows down, and does not stop dead.
    constexpr double kNoTime = 1e-4;
    const double left = newest_seconds() - seconds_;
    const double eased = left < kNoTime ? left : left * std::min(2 * elapsed / interval_, 1.0);
    seconds_ = std::min(seconds_ + std::min(step, eased), newest_seconds());
  }
  last_now_ = now;
  return tick_ = std::max(tick_, TickAt(seconds_));
}

double PlaybackClock::OldestTickInUse() const {
  return timeline_.empty() ? 0 : TickAt(newest_seconds() - kSecondsKept);
}

double PlaybackClock::newest_seconds() const { return SecondsOf(timeline_.rbegin()->second); }

double PlaybackClock::TickAt(double seconds) const {
  const Header* after = nullptr;
  for (auto at = timeline_.rbegin(); at != timeline_.rend(); after = &at++->second) {
    const Header& before = at->second;
    if (SecondsOf(before) > seconds) continue;
    if (after == nullptr) return static_cast<double>(before.tick);
    const double part = (seconds - SecondsOf(before)) / (SecondsOf(*after) - SecondsOf(before));
    return static_cast<double>(before.tick) + part * static_cast<double>(after->tick - before.tick);
  }
  return static_cast<double>(timeline_.begin()->second.tick);
}

}  // namespace sinew::replication

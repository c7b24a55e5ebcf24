// A server's last seconds, in which its clients move their scenes elsewhere.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

#include "server/scheduling/clock.h"
#include "sinew/server/options.h"

namespace sinew {

// The timetable. Any thread may use it.
//
//   Begin ── delay ──▶ streams are told, in turn ──▶ half the grace ──▶ Deadline ── store ──▶ exit
class DrainSchedule {
 public:
  explicit DrainSchedule(const ServerOptions& options) : options_(options) {}

  // False if it had already begun.
  bool Begin(SteadyClock::time_point now) {
    SteadyClock::time_point never = SteadyClock::time_point::max();
    return began_at_.compare_exchange_strong(never, now);
  }
  bool begun() const { return began_at_.load() != SteadyClock::time_point::max(); }

  void RecordStep(SteadyClock::time_point now) { stepped_at_ = now; }

  // The rest is for a drain that has begun.

  // A client of Step cannot be seen to leave, only to fall silent.
  bool AwaitsSteps(SteadyClock::time_point now) const {
    constexpr std::chrono::seconds kSilence(1);
    return now < NoticeTime(0, 1) || now - stepped_at_.load() < kSilence;
  }

  // When to tell one of `count` streams. They are spaced, to spread out their snapshots.
  SteadyClock::time_point NoticeTime(size_t index, size_t count) const {
    constexpr SteadyClock::duration kLongestGap = std::chrono::milliseconds(20);
    const SteadyClock::duration last = options_.drain_grace / 2;
    const auto first = std::min<SteadyClock::duration>(options_.drain_delay, last);
    const auto gap = std::min(kLongestGap, (last - first) / static_cast<int64_t>(count));
    return began_at_.load() + first + gap * static_cast<int64_t>(index);
  }

  // When to give up on those that are left, so as to be gone within the grace. Leaving scenes in a
  // store takes time of its own.
  SteadyClock::time_point Deadline(bool has_store) const {
    return End() - (has_store ? options_.drain_grace / 4 : 2 * StopGrace());
  }
  SteadyClock::time_point End() const { return began_at_.load() + options_.drain_grace; }
  // How long their last frames then have to leave.
  std::chrono::milliseconds StopGrace() const {
    return std::min(options_.stop_grace, options_.drain_grace / 8);
  }

 private:
  const ServerOptions& options_;
  std::atomic<SteadyClock::time_point> began_at_ = SteadyClock::time_point::max();
  std::atomic<SteadyClock::time_point> stepped_at_;
};

}  // namespace sinew

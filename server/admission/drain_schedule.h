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
//   Begin ── delay ──▶ streams are told, in turn ──▶ half the grace ──▶ Deadline ── stop ──▶ exit
class DrainSchedule {
 public:
  explicit DrainSchedule(const ServerOptions& options) : options_(options) {}

  // False if it had already begun.
  bool Begin() {
    SteadyClock::time_point never = SteadyClock::time_point::max();
    return began_at_.compare_exchange_strong(never, SteadyClock::now());
  }
  bool begun() const { return began_at_.load() != SteadyClock::time_point::max(); }

  // The rest is for a drain that has begun.

  // When to tell one of `count` streams. Apart, so that their snapshots do not all come at once.
  SteadyClock::time_point NoticeTime(size_t index, size_t count) const {
    constexpr SteadyClock::duration kLongestGap = std::chrono::milliseconds(20);
    const SteadyClock::duration last = options_.drain_grace / 2;
    const auto first = std::min<SteadyClock::duration>(options_.drain_delay, last);
    const auto gap = std::min(kLongestGap, (last - first) / static_cast<int64_t>(count));
    return began_at_.load() + first + gap * static_cast<int64_t>(index);
  }

  // When to give up on those that are left, so as to be gone within the grace.
  SteadyClock::time_point Deadline() const {
    return began_at_.load() + options_.drain_grace - 2 * StopGrace();
  }
  // How long their last frames then have to leave.
  std::chrono::milliseconds StopGrace() const {
    return std::min(options_.stop_grace, options_.drain_grace / 8);
  }

 private:
  const ServerOptions& options_;
  std::atomic<SteadyClock::time_point> began_at_ = SteadyClock::time_point::max();
};

}  // namespace sinew

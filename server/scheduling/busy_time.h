#pragma once

#include <mutex>
#include <utility>

#include "server/scheduling/clock.h"

namespace sinew {

// The time for which threads have worked on one scene, summed. It counts work that has not ended,
// so a scene that is stuck in a tick shows. Any thread may use it.
class BusyTime {
 public:
  explicit BusyTime(const ServerClock& clock) : clock_(clock) {}

  void Start() { Change(1); }
  void Stop() { Change(-1); }

  // Since the last call.
  SteadyClock::duration Take() {
    Change(0);
    const std::lock_guard lock(mutex_);
    return std::exchange(sum_, {});
  }

 private:
  void Change(int threads) {
    const std::lock_guard lock(mutex_);
    const SteadyClock::time_point now = clock_.Now();
    sum_ += (now - std::exchange(changed_at_, now)) * threads_;
    threads_ += threads;
  }

  const ServerClock& clock_;
  std::mutex mutex_;
  int threads_ = 0;
  SteadyClock::time_point changed_at_;
  SteadyClock::duration sum_{};
};

}  // namespace sinew

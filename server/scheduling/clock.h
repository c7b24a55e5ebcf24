// Time, as the server sees it.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <utility>

namespace sinew {

using SteadyClock = std::chrono::steady_clock;

// Leases, draining, write timeouts, liveness and load all follow this clock, so that a test can
// drive them. Any thread may read it.
class ServerClock {
 public:
  // Destroying it stops its task, and waits for a run that has begun.
  struct Timer {
    virtual ~Timer() = default;
  };

  static ServerClock& Real();
  virtual ~ServerClock() = default;

  virtual SteadyClock::time_point Now() const = 0;
  virtual std::chrono::nanoseconds ThreadCpuTime() const = 0;
  virtual std::chrono::nanoseconds ProcessCpuTime() const = 0;
  // Runs `task` again and again, with `period` before each run.
  virtual std::unique_ptr<Timer> Every(SteadyClock::duration period,
                                       std::function<void()> task) = 0;
};

// Times consecutive steps in real time, for metrics.
class Stopwatch {
 public:
  // Seconds since it was made, or since the last lap.
  double Lap() {
    const SteadyClock::time_point now = SteadyClock::now();
    return std::chrono::duration<double>(now - std::exchange(lap_start_, now)).count();
  }

 private:
  SteadyClock::time_point lap_start_ = SteadyClock::now();
};

}  // namespace sinew

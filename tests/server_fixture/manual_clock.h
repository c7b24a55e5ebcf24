// A server's clock that moves only when a test moves it.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <utility>

#include "server/scheduling/clock.h"

namespace sinew::test {

// It runs one timer, on the thread that calls Advance.
class ManualClock final : public ServerClock {
 public:
  // Lets `time` pass, and runs the timer's task at each moment that it comes due.
  void Advance(SteadyClock::duration time) {
    const SteadyClock::time_point end = Now() + time;
    while (task_ && due_ <= end) {
      now_ = std::max(Now(), due_);
      task_();
      due_ = Now() + period_;
    }
    now_ = end;
  }

  // As if the calling thread computed for `time`. A task that comes due waits for Advance.
  void Compute(SteadyClock::duration time) {
    now_ = Now() + time;
    ThisThreadsCpu() += time;
    process_cpu_ = ProcessCpuTime() + time;
  }

  SteadyClock::time_point Now() const override { return now_; }
  std::chrono::nanoseconds ThreadCpuTime() const override { return ThisThreadsCpu(); }
  std::chrono::nanoseconds ProcessCpuTime() const override { return process_cpu_; }

  std::unique_ptr<Timer> Every(SteadyClock::duration period, std::function<void()> task) override {
    period_ = period;
    due_ = Now() + period;
    task_ = std::move(task);
    return std::make_unique<ManualTimer>(*this);
  }

 private:
  struct ManualTimer final : Timer {
    explicit ManualTimer(ManualClock& clock) : owner(clock) {}
    ~ManualTimer() override { owner.task_ = nullptr; }

    ManualClock& owner;
  };

  static std::chrono::nanoseconds& ThisThreadsCpu() {
    thread_local std::chrono::nanoseconds cpu{};
    return cpu;
  }

  std::atomic<SteadyClock::time_point> now_ = SteadyClock::now();
  std::atomic<std::chrono::nanoseconds> process_cpu_{};
  SteadyClock::duration period_{};
  SteadyClock::time_point due_;
  std::function<void()> task_;
};

}  // namespace sinew::test

#include "server/scheduling/clock.h"

#include <ctime>
#include <future>
#include <thread>

namespace sinew {
namespace {

class ThreadTimer final : public ServerClock::Timer {
 public:
  ThreadTimer(SteadyClock::duration period, std::function<void()> task)
      : thread_([period, task = std::move(task), stopped = stop_.get_future()] {
          while (stopped.wait_for(period) == std::future_status::timeout) task();
        }) {}
  ~ThreadTimer() override { stop_.set_value(); }

 private:
  std::promise<void> stop_;
  std::jthread thread_;
};

class RealClock final : public ServerClock {
  static std::chrono::nanoseconds Read(clockid_t id) {
    timespec time{};
    clock_gettime(id, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  SteadyClock::time_point Now() const override { return SteadyClock::now(); }
  std::chrono::nanoseconds ThreadCpuTime() const override { return Read(CLOCK_THREAD_CPUTIME_ID); }
  std::chrono::nanoseconds ProcessCpuTime() const override {
    return Read(CLOCK_PROCESS_CPUTIME_ID);
  }
  std::unique_ptr<Timer> Every(SteadyClock::duration period, std::function<void()> task) override {
    return std::make_unique<ThreadTimer>(period, std::move(task));
  }
};

}  // namespace

ServerClock& ServerClock::Real() {
  // Never destroyed: a server may still be running while the process exits.
  static auto& real = *new RealClock;
  return real;
}

}  // namespace sinew

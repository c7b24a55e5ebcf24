#include "server/scheduling/workers.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "server/process/machine.h"

namespace sinew {
namespace {

thread_local Duty this_threads_duty = Duty::kLight;

void TakeUp(Duty duty) {
  constexpr std::array kNames = {"sinew-light", "sinew-heavy", "sinew-setup"};
  // Against a busy thread of ordinary priority, it then has a quarter of a core.
  constexpr int kSetupNiceness = 5;
  this_threads_duty = duty;
  pthread_setname_np(pthread_self(), kNames[static_cast<size_t>(duty)]);
  // On Linux, this is the calling thread's alone.
  if (duty == Duty::kSetup) {
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kSetupNiceness);
  }
}

}  // namespace

Workers::Workers(int threads) : threads_(threads) {
  for (const Duty duty : {Duty::kLight, Duty::kHeavy, Duty::kSetup}) {
    crews_[static_cast<size_t>(duty)].pool =
        std::make_unique<ThreadPool>(threads, [duty] { TakeUp(duty); });
  }
}

void Workers::Post(Duty duty, std::function<void()> task) {
  ++unfinished_;
  Crew& crew = crews_[static_cast<size_t>(duty)];
  crew.pool->Post([this, duty, &crew, task = std::move(task)] {
    if (duty == Duty::kSetup) {
      const std::chrono::nanoseconds before = ThreadCpuTime();
      task();
      setup_ns_ += (ThreadCpuTime() - before).count();
    } else {
      task();
    }
    crew.worked_at = SteadyClock::now();
    --unfinished_;
  });
}

bool Workers::Suits(Duty duty) {
  return duty == this_threads_duty || (duty == Duty::kLight && this_threads_duty == Duty::kHeavy);
}

void Workers::Run(Duty duty, std::function<void()> task) {
  if (Suits(duty)) return task();
  Post(duty, std::move(task));
}

ThreadPool* Workers::helpers() const {
  return threads_ > 1 ? crews_[static_cast<size_t>(Duty::kHeavy)].pool.get() : nullptr;
}

void Workers::Probe() {
  for (Crew& crew : crews_) {
    if (crew.probed_at.load() != SteadyClock::time_point::max()) continue;
    crew.probed_at = SteadyClock::now();
    crew.pool->Post([&crew] { crew.probed_at = SteadyClock::time_point::max(); });
  }
}

bool Workers::AreMoving(SteadyClock::time_point cutoff) const {
  return std::ranges::all_of(crews_, [&](const Crew& crew) {
    return std::max(crew.probed_at.load(), crew.worked_at.load()) >= cutoff;
  });
}

void Workers::Stop() {
  while (unfinished_ > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  for (Crew& crew : crews_) crew.pool.reset();
}

}  // namespace sinew

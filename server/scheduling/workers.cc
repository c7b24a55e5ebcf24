#include "server/scheduling/workers.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <thread>
#include <utility>

namespace sinew {
namespace {

thread_local WorkerClass this_threads_class = WorkerClass::kLight;

void InitWorkerThread(WorkerClass worker_class) {
  constexpr std::array kNames = {"sinew-light", "sinew-heavy", "sinew-setup"};
  // Against a busy thread of ordinary priority, it then has a quarter of a core.
  constexpr int kSetupNiceness = 5;
  this_threads_class = worker_class;
  pthread_setname_np(pthread_self(), kNames[static_cast<size_t>(worker_class)]);
  // On Linux, this is the calling thread's alone.
  if (worker_class == WorkerClass::kSetup) {
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kSetupNiceness);
  }
}

}  // namespace

Workers::Workers(int threads, const ServerClock& clock) : threads_(threads), clock_(clock) {
  for (const WorkerClass worker_class :
       {WorkerClass::kLight, WorkerClass::kHeavy, WorkerClass::kSetup}) {
    pools_[static_cast<size_t>(worker_class)].threads =
        std::make_unique<ThreadPool>(threads, [worker_class] { InitWorkerThread(worker_class); });
  }
}

void Workers::Post(WorkerClass worker_class, std::function<void()> task) {
  ++unfinished_;
  Pool& pool = pools_[static_cast<size_t>(worker_class)];
  pool.threads->Post([this, worker_class, &pool, task = std::move(task)] {
    if (worker_class == WorkerClass::kSetup) {
      const std::chrono::nanoseconds before = clock_.ThreadCpuTime();
      task();
      setup_ns_ += (clock_.ThreadCpuTime() - before).count();
    } else {
      task();
    }
    pool.worked_at = clock_.Now();
    --unfinished_;
  });
}

bool Workers::CanRunHere(WorkerClass worker_class) {
  return worker_class == this_threads_class ||
         (worker_class == WorkerClass::kLight && this_threads_class == WorkerClass::kHeavy);
}

ThreadPool* Workers::parallel_pool() const {
  return threads_ > 1 ? pools_[static_cast<size_t>(WorkerClass::kHeavy)].threads.get() : nullptr;
}

void Workers::Probe() {
  for (Pool& pool : pools_) {
    if (pool.probed_at.load() != SteadyClock::time_point::max()) continue;
    pool.probed_at = clock_.Now();
    pool.threads->Post([&pool] { pool.probed_at = SteadyClock::time_point::max(); });
  }
}

bool Workers::AreMakingProgress(SteadyClock::time_point cutoff) const {
  return std::ranges::all_of(pools_, [&](const Pool& pool) {
    return std::max(pool.probed_at.load(), pool.worked_at.load()) >= cutoff;
  });
}

void Workers::Stop() {
  while (unfinished_ > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  for (Pool& pool : pools_) pool.threads.reset();
}

}  // namespace sinew

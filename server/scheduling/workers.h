// scheduling/ decides when work runs, and on which thread. Workers has a FairPool for each class of
// work, which shares it among tenants in slices. A Strand runs one scene's tasks in order on those
// pools, BusyTime counts what they take, and ServerClock is the time that all of the server
// follows.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

#include "absl/functional/function_ref.h"
#include "server/scheduling/busy_time.h"
#include "server/scheduling/fair_pool.h"

namespace sinew {

// Not all work can be cut into slices, but a thread can always be preempted. So each class of work
// has threads of its own, and the kernel can run a short tick beside a long one.
enum class WorkerClass : uint8_t {
  kLight,  // The ticks of small scenes, and other short work.
  kHeavy,  // Those of large scenes, and large messages.
  kSetup,  // New scenes and Solve, at a lower priority: they take what live scenes leave.
};

// Where a task waits.
struct WorkQueue {
  // For a call's own work. Setup goes behind the ticks that share its workers.
  static WorkQueue For(const void* tenant, WorkerClass worker_class) {
    return {worker_class, {tenant, worker_class == WorkerClass::kSetup}};
  }

  WorkerClass worker_class;
  Flow flow;
};

// Any thread may use it.
class Workers {
  struct Turn;

 public:
  // Each class has `threads` turns.
  Workers(int threads, const ServerClock& clock);
  ~Workers() { Stop(); }

  void Post(const WorkQueue& queue, std::function<void()> task);
  // Runs a task that should be short on the calling thread, which is no worker.
  void RunHere(const Flow& flow, absl::FunctionRef<void()> task);
  // Whether the calling thread may do such work itself.
  bool CanRunHere(WorkerClass worker_class) const;

  // These three are for a task that is running.

  // Once the task has had a slice of time, it waits here for another turn. A light task that has
  // turned out long waits among the heavy ones.
  static void Pause();
  // As in ThreadPool, with whatever turns nobody else wants.
  void ParallelFor(size_t count, size_t grain, absl::FunctionRef<void(size_t, size_t)> body);
  // While it lasts, the task's turns count as `time`.
  class Billing {
   public:
    explicit Billing(BusyTime* time);
    Billing(const Billing&) = delete;
    Billing& operator=(const Billing&) = delete;
    ~Billing();

   private:
    BusyTime* outer_ = nullptr;
  };

  // The CPU time that setup has taken.
  std::chrono::nanoseconds setup_time() const { return std::chrono::nanoseconds(setup_ns_); }

  // Sends an empty task through each pool that does not have one.
  void Probe();
  // False if one of those has waited since before `cutoff`, and no task ahead of it has ended.
  bool AreMakingProgress(SteadyClock::time_point cutoff) const;

  // Waits for all tasks, and for those that they post, and ends the threads.
  void Stop();

 private:
  struct Loop;

  struct Pool {
    std::unique_ptr<FairPool> threads;
    std::atomic<SteadyClock::time_point> probed_at = SteadyClock::time_point::max();
    std::atomic<SteadyClock::time_point> worked_at;
  };

  Pool& PoolOf(WorkerClass worker_class) { return pools_[static_cast<size_t>(worker_class)]; }
  FairPool::Task InATurn(const WorkQueue& queue, std::function<void()> task);

  const int threads_;
  const ServerClock& clock_;
  std::array<Pool, 3> pools_;
  std::atomic<uint64_t> unfinished_ = 0;
  std::atomic<int64_t> setup_ns_ = 0;
};

}  // namespace sinew

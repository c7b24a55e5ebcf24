// scheduling/ decides when work runs, and on which thread. Workers has one thread pool for each
// class of work, a Strand runs one scene's tasks in order on those pools, and ServerClock is the
// time that all of the server follows.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

#include "server/scheduling/clock.h"
#include "sinew/engine/thread_pool.h"

namespace sinew {

// A task cannot be preempted, but a thread can. So each class of work has threads of its own, and
// the kernel can run a short tick beside a long one.
enum class WorkerClass : uint8_t {
  kLight,  // The ticks of small scenes, and other short work.
  kHeavy,  // Those of large scenes, and large messages.
  kSetup,  // New scenes and Solve, at a lower priority: they take what live scenes leave.
};

// Any thread may use it.
class Workers {
 public:
  // Starts `threads` threads for each class.
  Workers(int threads, const ServerClock& clock);
  ~Workers() { Stop(); }

  void Post(WorkerClass worker_class, std::function<void()> task);
  // Whether the calling thread may do such work itself. A thread of gRPC's counts as light.
  static bool CanRunHere(WorkerClass worker_class);

  // For a scene to spread its batches over. Null if there is only one thread.
  ThreadPool* parallel_pool() const;
  // The CPU time that setup has taken.
  std::chrono::nanoseconds setup_time() const { return std::chrono::nanoseconds(setup_ns_); }

  // Sends an empty task through each queue that does not have one.
  void Probe();
  // False if one of those has waited since before `cutoff`, and no task ahead of it has ended.
  bool AreMakingProgress(SteadyClock::time_point cutoff) const;

  // Waits for all tasks, and for those that they post, and ends the threads.
  void Stop();

 private:
  struct Pool {
    std::unique_ptr<ThreadPool> threads;
    std::atomic<SteadyClock::time_point> probed_at = SteadyClock::time_point::max();
    std::atomic<SteadyClock::time_point> worked_at;
  };

  const int threads_;
  const ServerClock& clock_;
  std::array<Pool, 3> pools_;
  std::atomic<uint64_t> unfinished_ = 0;
  std::atomic<int64_t> setup_ns_ = 0;
};

}  // namespace sinew

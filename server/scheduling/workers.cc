#include "server/scheduling/workers.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace sinew {
namespace {

// Short beside a tick's period, and long beside a switch of threads.
constexpr std::chrono::milliseconds kSlice(3);

void InitWorkerThread(WorkerClass worker_class) {
  constexpr std::array kNames = {"sinew-light", "sinew-heavy", "sinew-setup"};
  // Against a busy thread of ordinary priority, it then has a quarter of a core.
  constexpr int kSetupNiceness = 5;
  pthread_setname_np(pthread_self(), kNames[static_cast<size_t>(worker_class)]);
  // On Linux, this is the calling thread's alone.
  if (worker_class == WorkerClass::kSetup) {
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kSetupNiceness);
  }
}

}  // namespace

// The task that a thread is running, and the turn that it has.
struct Workers::Turn {
  Turn(Workers& owner, const WorkQueue& where, FairPool* granted_by)
      : workers(owner), queue(where), pool(granted_by) {
    current = this;
    Begin();
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const FairPool::Time used = End();
    if (pool != nullptr) pool->Release(queue.flow, used, /*returning=*/!moved);
    current = nullptr;
  }

  bool is_setup() const {
    return queue.worker_class == WorkerClass::kSetup && queue.flow.background;
  }

  void Begin() {
    began_at = SteadyClock::now();
    if (is_setup()) cpu_at_start = workers.clock_.ThreadCpuTime();
    if (billed != nullptr) billed->Start();
  }

  FairPool::Time End() {
    if (billed != nullptr) billed->Stop();
    if (is_setup()) workers.setup_ns_ += (workers.clock_.ThreadCpuTime() - cpu_at_start).count();
    return SteadyClock::now() - began_at;
  }

  void Bill(BusyTime* time) {
    if (time == billed) return;
    if (billed != nullptr) billed->Stop();
    billed = time;
    if (billed != nullptr) billed->Start();
  }

  // Gives the turn up while `wait` blocks.
  void StepAside(absl::FunctionRef<void()> wait) {
    const FairPool::Time used = End();
    if (pool != nullptr) pool->Release(queue.flow, used);
    wait();
    if (pool != nullptr) pool->Acquire(queue.flow);
    Begin();
  }

  void Yield() {
    FairPool& heavy = *workers.PoolOf(WorkerClass::kHeavy).threads;
    if (queue.worker_class == WorkerClass::kLight &&
        (pool == nullptr || !heavy.IsCrowded(queue.flow))) {
      return StepAside([&] {
        queue.worker_class = WorkerClass::kHeavy;
        pool = &heavy;
        moved = true;
      });
    }
    pool->Yield(queue.flow, End());
    Begin();
  }

  static inline thread_local Turn* current = nullptr;

  Workers& workers;
  WorkQueue queue;
  FairPool* pool;      // Null on a thread that is no worker, until it first yields.
  bool moved = false;  // The thread is not one of that pool's.
  BusyTime* billed = nullptr;
  SteadyClock::time_point began_at;
  std::chrono::nanoseconds cpu_at_start{};
};

// Helpers share it, since one may start after the loop is over.
struct Workers::Loop {
  // False if there was none left.
  bool RunRange() {
    const size_t begin = next.fetch_add(grain);
    if (begin < count) body(begin, std::min(begin + grain, count));
    return begin < count;
  }

  void Help(const FairPool& pool, BusyTime* billed) {
    std::unique_lock lock(mutex);
    if (next < count) {
      ++working;
      lock.unlock();
      {
        const Billing billing(billed);
        while (!pool.has_waiters() && RunRange()) {
        }
      }
      lock.lock();
      if (--working == 0) finished.notify_one();
    }
    --helpers;
  }

  // Whether no helper is working, once that is so or `patience` is over.
  bool Await(SteadyClock::duration patience) {
    std::unique_lock lock(mutex);
    return finished.wait_for(lock, patience, [this] { return working == 0; });
  }

  const size_t count;
  const size_t grain;
  const absl::FunctionRef<void(size_t, size_t)> body;
  std::atomic<size_t> next = 0;
  std::atomic<int> helpers = 0;
  std::mutex mutex;
  std::condition_variable finished;
  int working = 0;
};

Workers::Workers(int threads, const ServerClock& clock) : threads_(threads), clock_(clock) {
  for (const WorkerClass worker_class :
       {WorkerClass::kLight, WorkerClass::kHeavy, WorkerClass::kSetup}) {
    PoolOf(worker_class).threads =
        std::make_unique<FairPool>(threads, [worker_class] { InitWorkerThread(worker_class); });
  }
}

FairPool::Task Workers::InATurn(const WorkQueue& queue, std::function<void()> task) {
  return [this, queue, task = std::move(task)]() mutable {
    Pool& pool = PoolOf(queue.worker_class);
    {
      const Turn turn(*this, queue, pool.threads.get());
      std::exchange(task, nullptr)();
    }
    pool.worked_at = clock_.Now();
    --unfinished_;
  };
}

void Workers::Post(const WorkQueue& queue, std::function<void()> task) {
  ++unfinished_;
  PoolOf(queue.worker_class).threads->Post(queue.flow, InATurn(queue, std::move(task)));
}

void Workers::RunHere(const Flow& flow, absl::FunctionRef<void()> task) {
  // gRPC may react on a worker, from inside a call into it.
  if (Turn::current != nullptr) return task();
  const Turn turn(*this, {WorkerClass::kLight, flow}, nullptr);
  task();
}

bool Workers::CanRunHere(WorkerClass worker_class) const {
  const Turn* turn = Turn::current;
  if (turn == nullptr || &turn->workers != this) return false;
  const WorkerClass own = turn->queue.worker_class;
  if (own == WorkerClass::kSetup) return worker_class == own && !turn->is_setup();
  return worker_class == own || worker_class == WorkerClass::kLight;
}

void Workers::Pause() {
  Turn* turn = Turn::current;
  if (turn != nullptr && SteadyClock::now() - turn->began_at > kSlice) turn->Yield();
}

void Workers::ParallelFor(size_t count, size_t grain,
                          absl::FunctionRef<void(size_t, size_t)> body) {
  Turn* turn = Turn::current;
  // Solve's scenes leave the other threads to live ones.
  if (count <= grain || threads_ == 1 || turn == nullptr || turn->is_setup()) return body(0, count);
  WorkQueue queue = turn->queue;
  if (queue.worker_class == WorkerClass::kLight) queue.worker_class = WorkerClass::kHeavy;
  FairPool& pool = *PoolOf(queue.worker_class).threads;
  const std::shared_ptr<Loop> loop(new Loop{count, grain, body});
  const auto help = [loop, &pool, billed = turn->billed] { loop->Help(pool, billed); };
  do {
    while (loop->helpers + 1 < threads_ && loop->next + (loop->helpers + 1) * grain < count &&
           pool.has_free_turn()) {
      ++loop->helpers;
      ++unfinished_;
      if (pool.TryPost(queue.flow, InATurn(queue, help))) continue;
      --loop->helpers;
      --unfinished_;
    }
  } while (loop->RunRange());
  // A helper that has paused may need this very turn.
  if (loop->Await(kSlice)) return;
  turn->StepAside([&] {
    while (!loop->Await(std::chrono::hours(1))) {
    }
  });
}

Workers::Billing::Billing(BusyTime* time) {
  if (Turn::current == nullptr) return;
  outer_ = Turn::current->billed;
  Turn::current->Bill(time);
}

Workers::Billing::~Billing() {
  if (Turn::current != nullptr) Turn::current->Bill(outer_);
}

void Workers::Probe() {
  for (const WorkerClass worker_class :
       {WorkerClass::kLight, WorkerClass::kHeavy, WorkerClass::kSetup}) {
    Pool& pool = PoolOf(worker_class);
    if (pool.probed_at.load() != SteadyClock::time_point::max()) continue;
    pool.probed_at = clock_.Now();
    Post({worker_class}, [&pool] { pool.probed_at = SteadyClock::time_point::max(); });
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

// Threads whose time is shared fairly among tenants.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace sinew {

// Whose work a task is. A tenant's background work gets an eighth of that tenant's time while it
// has other work waiting.
struct Flow {
  const void* tenant = nullptr;
  bool background = false;
};

// Only so many tasks have a turn at once. The next turn goes to the tenant that has had the least
// time, as in start-time fair queuing, and to its tasks in order. A long task gives its turn up now
// and then and waits for another, on its own thread, so there can be more threads than turns.
//
// Some work cannot be cut, such as building a mesh's index. While every turn is held by such work,
// each tenant that has none gets an extra one, and the kernel shares the cores.
//
// Any thread may use it.
class FairPool {
 public:
  using Time = std::chrono::nanoseconds;
  // It is called with a turn, and must end that turn with Release.
  using Task = std::function<void()>;

  // The first thread calls `on_start`. The others inherit its name and its priority.
  FairPool(int turns, std::function<void()> on_start);
  // No task may be left.
  ~FairPool();

  void Post(const Flow& flow, Task task);
  // Only if a turn is free now.
  bool TryPost(const Flow& flow, Task task);

  // Waits for a turn, on a thread that has none.
  void Acquire(const Flow& flow);
  // `used` is how long the turn lasted. A task that is about to return says so, and its thread then
  // takes the next task without another being woken.
  void Release(const Flow& flow, Time used, bool returning = false);
  // Both in one step, so that the caller competes for the turn that it gives up.
  void Yield(const Flow& flow, Time used);

  // Whether so many of the flow's tasks wait in Acquire that no more should.
  bool IsCrowded(const Flow& flow);
  bool has_free_turn() const { return free_turns_ > 0; }
  bool has_waiters() const { return waiters_ > 0; }

 private:
  struct Sleeper {
    std::condition_variable woken;
    bool has_turn = false;
  };

  // A task that has not started, or else a thread that waits.
  struct Waiter {
    Task task;
    Sleeper* sleeper = nullptr;
  };

  struct Queue {
    std::deque<Waiter> waiters;
    int sleepers = 0;
    Time served{};  // Weighted.
  };

  struct Tenant {
    bool waits() const { return !queues[0].waiters.empty() || !queues[1].waiters.empty(); }

    std::array<Queue, 2> queues;  // By Flow::background.
    Time served{};
    Time queue_floor{};
    int running = 0;
  };

  // These need the lock.
  void Enqueue(const Flow& flow, Waiter waiter, bool first = false);
  void Charge(const Flow& flow, Time used);
  void HandOutTurns(bool one_is_for_caller = false);
  void Sleep(const Flow& flow, std::unique_lock<std::mutex>& lock);
  bool NeedsWatching() const { return !waiting_.empty() && !watched_ && !stalled_; }
  void AwaitTask(std::unique_lock<std::mutex>& lock);
  void Work();

  std::mutex mutex_;
  std::map<const void*, Tenant> tenants_;
  std::vector<Tenant*> waiting_;
  Time floor_{};                 // A tenant that has been idle has no more credit than this.
  std::atomic<int> free_turns_;  // Below 0 while there are extra ones.
  uint64_t ended_turns_ = 0;
  bool stalled_ = false;
  bool watched_ = false;  // An idle thread is waiting to see whether it stalls.
  std::atomic<int> waiters_ = 0;

  std::deque<Task> ready_;  // Each has a turn, and needs a thread.
  std::condition_variable task_is_ready_;
  int idle_threads_ = 1;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace sinew

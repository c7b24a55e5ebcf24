#include "server/scheduling/fair_pool.h"

#include <algorithm>
#include <utility>

namespace sinew {
namespace {

constexpr int kBackgroundWeight = 7;
// This bounds the threads. Past it, a flow finishes the tasks that it has begun.
constexpr int kMostSleepers = 8;
// A few slices.
constexpr std::chrono::milliseconds kStall(10);

}  // namespace

FairPool::FairPool(int turns, std::function<void()> on_start) : free_turns_(turns) {
  const std::lock_guard lock(mutex_);
  threads_.emplace_back([this, on_start = std::move(on_start)] {
    on_start();
    Work();
  });
}

FairPool::~FairPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  task_is_ready_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void FairPool::Post(const Flow& flow, Task task) {
  const std::lock_guard lock(mutex_);
  Enqueue(flow, {.task = std::move(task)});
  HandOutTurns();
}

bool FairPool::TryPost(const Flow& flow, Task task) {
  const std::lock_guard lock(mutex_);
  if (free_turns_ <= 0) return false;
  Enqueue(flow, {.task = std::move(task)});
  HandOutTurns();
  return true;
}

void FairPool::Acquire(const Flow& flow) {
  std::unique_lock lock(mutex_);
  Sleep(flow, lock);
}

void FairPool::Release(const Flow& flow, Time used, bool returning) {
  const std::lock_guard lock(mutex_);
  Charge(flow, used);
  HandOutTurns(returning);
}

void FairPool::Yield(const Flow& flow, Time used) {
  std::unique_lock lock(mutex_);
  Charge(flow, used);
  Sleep(flow, lock);
}

bool FairPool::IsCrowded(const Flow& flow) {
  const std::lock_guard lock(mutex_);
  return tenants_[flow.tenant].queues[flow.background].sleepers >= kMostSleepers;
}

void FairPool::Enqueue(const Flow& flow, Waiter waiter, bool first) {
  Tenant& tenant = tenants_[flow.tenant];
  Queue& queue = tenant.queues[flow.background];
  if (!tenant.waits()) {
    tenant.served = std::max(tenant.served, floor_);
    waiting_.push_back(&tenant);
  }
  if (queue.waiters.empty()) queue.served = std::max(queue.served, tenant.queue_floor);
  queue.waiters.insert(first ? queue.waiters.begin() : queue.waiters.end(), std::move(waiter));
  ++waiters_;
}

void FairPool::Charge(const Flow& flow, Time used) {
  Tenant& tenant = tenants_[flow.tenant];
  tenant.served += used;
  tenant.queues[flow.background].served += flow.background ? used * kBackgroundWeight : used;
  --tenant.running;
  ++ended_turns_;
  if (++free_turns_ > 0) stalled_ = false;
}

void FairPool::HandOutTurns(bool one_is_for_caller) {
  while ((free_turns_ > 0 || stalled_) && !waiting_.empty()) {
    // The server's own probes get no extra turn, since they are there to notice a stall.
    const auto is_barred = [this](const Tenant* tenant) {
      return free_turns_ <= 0 && (tenant->running > 0 || tenant == &tenants_[nullptr]);
    };
    const auto next = std::ranges::min_element(waiting_, {}, [&](const Tenant* tenant) {
      return std::pair(is_barred(tenant), tenant->served);
    });
    if (is_barred(*next)) break;
    Tenant& tenant = **next;
    Queue& queue = *std::ranges::min_element(tenant.queues, {}, [](const Queue& each) {
      return each.waiters.empty() ? Time::max() : each.served;
    });
    floor_ = tenant.served;
    tenant.queue_floor = queue.served;
    Waiter waiter = std::move(queue.waiters.front());
    queue.waiters.pop_front();
    if (!tenant.waits()) waiting_.erase(next);
    --waiters_;
    --free_turns_;
    ++tenant.running;

    if (waiter.sleeper != nullptr) {
      --queue.sleepers;
      waiter.sleeper->has_turn = true;
      waiter.sleeper->woken.notify_one();
    } else {
      ready_.push_back(std::move(waiter.task));
      if (!std::exchange(one_is_for_caller, false)) task_is_ready_.notify_one();
    }
  }
  if (NeedsWatching()) task_is_ready_.notify_one();
}

void FairPool::Sleep(const Flow& flow, std::unique_lock<std::mutex>& lock) {
  Sleeper sleeper;
  const bool crowded = tenants_[flow.tenant].queues[flow.background].sleepers++ >= kMostSleepers;
  Enqueue(flow, {.sleeper = &sleeper}, crowded);
  HandOutTurns();
  sleeper.woken.wait(lock, [&] { return sleeper.has_turn; });
}

void FairPool::AwaitTask(std::unique_lock<std::mutex>& lock) {
  const auto woken = [this] { return stopping_ || !ready_.empty(); };
  while (!woken()) {
    if (!NeedsWatching()) {
      task_is_ready_.wait(lock);
      continue;
    }
    const uint64_t ended = ended_turns_;
    watched_ = true;
    stalled_ = !task_is_ready_.wait_for(lock, kStall, woken) && ended_turns_ == ended;
    watched_ = false;
    HandOutTurns();
  }
}

void FairPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    AwaitTask(lock);
    if (ready_.empty()) return;
    Task task = std::move(ready_.front());
    ready_.pop_front();
    // Only the pool's own threads start others: a thread cannot shed the niceness that it inherits.
    if (--idle_threads_ == 0) {
      threads_.emplace_back([this] { Work(); });
      ++idle_threads_;
    }
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    ++idle_threads_;
  }
}

}  // namespace sinew

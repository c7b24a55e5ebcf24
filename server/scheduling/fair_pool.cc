#include "server/scheduling/fair_pool.h"

#include <algorithm>
#include <utility>

namespace sinew {
namespace {

constexpr int kBackgroundWeight = 7;
// This bounds the threads. Past it, a flow finishes the tasks that it has begun.
constexpr int kMostSleepers = 8;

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
  if (free_turns_ == 0) return false;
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
  ++free_turns_;
}

void FairPool::HandOutTurns(bool one_is_for_caller) {
  while (free_turns_ > 0 && !waiting_.empty()) {
    const auto next = std::ranges::min_element(waiting_, {}, &Tenant::served);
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

    if (waiter.sleeper != nullptr) {
      --queue.sleepers;
      waiter.sleeper->has_turn = true;
      waiter.sleeper->woken.notify_one();
    } else {
      ready_.push_back(std::move(waiter.task));
      if (!std::exchange(one_is_for_caller, false)) task_is_ready_.notify_one();
    }
  }
}

void FairPool::Sleep(const Flow& flow, std::unique_lock<std::mutex>& lock) {
  Sleeper sleeper;
  const bool crowded = tenants_[flow.tenant].queues[flow.background].sleepers++ >= kMostSleepers;
  Enqueue(flow, {.sleeper = &sleeper}, crowded);
  HandOutTurns();
  sleeper.woken.wait(lock, [&] { return sleeper.has_turn; });
}

void FairPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    task_is_ready_.wait(lock, [this] { return stopping_ || !ready_.empty(); });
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

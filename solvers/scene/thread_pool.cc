#include "sinew/engine/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

namespace sinew {

struct ThreadPool::Loop {
  void RunRanges() {
    for (size_t begin = 0; (begin = next.fetch_add(grain)) < count;) {
      body(begin, std::min(begin + grain, count));
    }
  }

  const size_t count;
  const size_t grain;
  const absl::FunctionRef<void(size_t, size_t)> body;
  std::atomic<size_t> next = 0;
  int helpers = 0;  // Guarded by the pool's mutex, as is `below`.
  Loop* below = nullptr;
};

ThreadPool::ThreadPool(int workers, const std::function<void()>& on_start) {
  try {
    for (int i = 0; i < workers; ++i) {
      workers_.emplace_back([this, on_start] {
        if (on_start) on_start();
        Work();
      });
    }
  } catch (...) {
    Stop();  // To destroy a running std::thread would end the process.
    throw;
  }
}

ThreadPool::~ThreadPool() { Stop(); }

void ThreadPool::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  work_arrived_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::ParallelFor(size_t count, size_t grain,
                             absl::FunctionRef<void(size_t, size_t)> body) {
  Loop loop = {count, grain, body};
  if (count <= grain || workers_.empty()) {
    loop.RunRanges();
    return;
  }
  std::unique_lock lock(mutex_);
  loop.below = std::exchange(loops_, &loop);
  lock.unlock();
  work_arrived_.notify_all();

  std::exception_ptr failure;
  try {
    loop.RunRanges();
  } catch (...) {
    failure = std::current_exception();  // Its helpers still use the loop, so wait for them first.
  }

  lock.lock();
  Loop** link = &loops_;
  while (*link != &loop) link = &(*link)->below;
  *link = loop.below;
  helper_left_.wait(lock, [&] { return loop.helpers == 0; });
  if (failure) std::rethrow_exception(failure);
}

ThreadPool::Loop* ThreadPool::UnfinishedLoop() const {
  Loop* loop = loops_;
  while (loop != nullptr && loop->next.load() >= loop->count) loop = loop->below;
  return loop;
}

void ThreadPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    if (Loop* loop = UnfinishedLoop()) {
      ++loop->helpers;
      lock.unlock();
      loop->RunRanges();
      lock.lock();
      if (--loop->helpers == 0) helper_left_.notify_all();
    } else if (stopping_) {
      return;
    } else {
      work_arrived_.wait(lock);
    }
  }
}

}  // namespace sinew

// Threads that scenes share.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"

namespace sinew {

// All methods may be called from any thread at once, the pool's own included.
class ThreadPool {
 public:
  // A thread that calls ParallelFor works too, so a program that steps a scene on N threads wants
  // N - 1 workers. Each calls `on_start` first.
  explicit ThreadPool(int workers, const std::function<void()>& on_start = {});
  ~ThreadPool();

  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  // The rest is internal.

  // Calls `body(begin, end)` for ranges of at most `grain` that cover [0, count), on this thread
  // and any idle workers, and returns when all are done. It allocates nothing.
  void ParallelFor(size_t count, size_t grain, absl::FunctionRef<void(size_t, size_t)> body);

 private:
  struct Loop;

  void Stop();
  void Work();
  Loop* UnfinishedLoop() const;

  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable helper_left_;
  Loop* loops_ = nullptr;  // A list through the stacks of ParallelFor's callers.
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace sinew

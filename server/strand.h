#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "solvers/scene/thread_pool.h"

namespace sinew {

// Runs tasks one at a time and in order, without ever making a thread wait for its turn. It must be
// owned by a shared_ptr.
class Strand : public std::enable_shared_from_this<Strand> {
 public:
  explicit Strand(ThreadPool& pool) : pool_(pool) {}

  // Runs `task` on this thread if the strand is idle, and otherwise later, on the pool.
  void Run(std::function<void()> task);

 private:
  void PassOn();

  ThreadPool& pool_;
  std::mutex mutex_;
  bool busy_ = false;
  std::deque<std::function<void()>> waiting_;
};

}  // namespace sinew

#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "server/scheduling/workers.h"

namespace sinew {

// Runs tasks one at a time and in order without blocking any thread, as Asio's strand does. It must
// be owned by a shared_ptr.
class Strand : public std::enable_shared_from_this<Strand> {
 public:
  explicit Strand(Workers& workers) : workers_(workers) {}

  // Runs `task` now if the strand is idle and this thread may run it, and otherwise on a worker.
  void Run(const WorkQueue& queue, std::function<void()> task);

 private:
  struct Task {
    WorkQueue queue;
    std::function<void()> run;
  };

  void Post(Task next);
  void PostNext();

  Workers& workers_;
  std::mutex mutex_;
  bool busy_ = false;
  std::deque<Task> waiting_;
};

}  // namespace sinew

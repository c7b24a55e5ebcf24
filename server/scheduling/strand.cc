#include "server/scheduling/strand.h"

#include <utility>

namespace sinew {

void Strand::Run(const WorkQueue& queue, std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(busy_, true)) return waiting_.push_back({queue, std::move(task)});
  }
  if (!workers_.CanRunHere(queue.worker_class)) return Post({queue, std::move(task)});
  task();
  PostNext();
}

void Strand::Post(Task next) {
  workers_.Post(next.queue, [self = shared_from_this(), task = std::move(next.run)] {
    task();
    self->PostNext();
  });
}

// The next task joins the back of its queue, so that a busy strand starves no other.
void Strand::PostNext() {
  const std::lock_guard lock(mutex_);
  busy_ = !waiting_.empty();
  if (!busy_) return;
  Post(std::move(waiting_.front()));
  waiting_.pop_front();
}

}  // namespace sinew

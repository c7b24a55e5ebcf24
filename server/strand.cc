#include "server/strand.h"

#include <utility>

namespace sinew {

void Strand::Run(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(busy_, true)) {
      waiting_.push_back(std::move(task));
      return;
    }
  }
  task();
  PassOn();
}

// The next task joins the back of the pool's queue, so that a busy strand starves no other.
void Strand::PassOn() {
  const std::lock_guard lock(mutex_);
  busy_ = !waiting_.empty();
  if (!busy_) return;
  pool_.Post([self = shared_from_this(), task = std::move(waiting_.front())] {
    task();
    self->PassOn();
  });
  waiting_.pop_front();
}

}  // namespace sinew

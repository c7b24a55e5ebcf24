#include "server/scheduling/strand.h"

#include <utility>

namespace sinew {

void Strand::Run(Duty duty, std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(busy_, true)) return waiting_.push_back({duty, std::move(task)});
  }
  if (!Workers::Suits(duty)) return Post({duty, std::move(task)});
  task();
  PassOn();
}

void Strand::Post(Turn turn) {
  workers_.Post(turn.duty, [self = shared_from_this(), task = std::move(turn.task)] {
    task();
    self->PassOn();
  });
}

// The next task joins the back of its queue, so that a busy strand starves no other.
void Strand::PassOn() {
  const std::lock_guard lock(mutex_);
  busy_ = !waiting_.empty();
  if (!busy_) return;
  Post(std::move(waiting_.front()));
  waiting_.pop_front();
}

}  // namespace sinew

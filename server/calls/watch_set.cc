#include "server/calls/watch_set.h"

#include <chrono>
#include <utility>

#include "server/transport/status.h"

namespace sinew {

WatchSet::WatchSet()
    : poller_([this] {
        while (AwaitNextPoll()) {
          for (const auto& watch : watches_.All()) watch->Poll();
        }
      }) {}

WatchSet::~WatchSet() { Close(); }

absl::Status WatchSet::Add(std::shared_ptr<WatchCall> watch) {
  const std::lock_guard lock(mutex_);
  changed_.notify_all();
  return watches_.Add(std::move(watch));
}

void WatchSet::Close() {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(closed_, true)) return;
  }
  changed_.notify_all();
  poller_.join();
  watches_.Close(ServerStopping());
}

bool WatchSet::AwaitNextPoll() {
  constexpr std::chrono::milliseconds kPeriod(2);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return closed_ || count() > 0; });
  return !changed_.wait_for(lock, kPeriod, [this] { return closed_; });
}

}  // namespace sinew

#include "server/watch_set.h"

#include <chrono>
#include <utility>

#include "server/status.h"

namespace sinew {

WatchSet::WatchSet(Runtime runtime)
    : runtime_(runtime), poller_([this] {
        while (AwaitNextPoll()) {
          for (const std::shared_ptr<WatchCall>& watch : Watches()) watch->Poll(SteadyClock::now());
        }
      }) {}

WatchSet::~WatchSet() { Close(); }

absl::Status WatchSet::Add(std::shared_ptr<WatchCall> watch) {
  const std::lock_guard lock(mutex_);
  if (closed_) return ServerStopping();
  if (const uint64_t limit = runtime_.options.limits.watches; watches_.size() >= limit) {
    return LimitExceeded("watches", limit, "close one");
  }
  watches_.push_back(std::move(watch));
  changed_.notify_all();
  return absl::OkStatus();
}

void WatchSet::Remove(const std::shared_ptr<WatchCall>& watch) {
  const std::lock_guard lock(mutex_);
  std::erase(watches_, watch);
}

int WatchSet::count() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(watches_.size());
}

void WatchSet::Close() {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(closed_, true)) return;
  }
  changed_.notify_all();
  poller_.join();
  for (const std::shared_ptr<WatchCall>& watch : Watches()) watch->End(ServerStopping());
}

// A copy, because a watch may remove itself at any time.
std::vector<std::shared_ptr<WatchCall>> WatchSet::Watches() const {
  const std::lock_guard lock(mutex_);
  return watches_;
}

bool WatchSet::AwaitNextPoll() {
  constexpr std::chrono::milliseconds kPeriod(2);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return closed_ || !watches_.empty(); });
  return !changed_.wait_for(lock, kPeriod, [this] { return closed_; });
}

}  // namespace sinew

#include "server/stream_set.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "server/status.h"
#include "server/stream_call.h"

namespace sinew {

StreamSet::StreamSet(Runtime runtime) : runtime_(runtime), watcher_([this] { WatchForStalls(); }) {}

StreamSet::~StreamSet() { Close(); }

absl::Status StreamSet::Add(std::shared_ptr<StreamCall> stream) {
  const std::lock_guard lock(mutex_);
  if (closed_) return ServerStopping();
  const uint64_t limit = runtime_.options.limits.streams;
  if (streams_.size() >= limit)
    return LimitExceeded("streams", limit, "close one, or use another server");
  streams_.insert(std::move(stream));
  runtime_.metrics.streams.Increment();
  return absl::OkStatus();
}

void StreamSet::Remove(const std::shared_ptr<StreamCall>& stream) {
  const std::lock_guard lock(mutex_);
  if (streams_.erase(stream) > 0) runtime_.metrics.streams.Decrement();
}

void StreamSet::Close() {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(closed_, true)) return;
  }
  closing_.notify_all();
  watcher_.join();
  for (const std::shared_ptr<StreamCall>& stream : Streams()) stream->End(ServerStopping());
}

// A copy, because a stream that is told to end may remove itself at once.
std::vector<std::shared_ptr<StreamCall>> StreamSet::Streams() const {
  const std::lock_guard lock(mutex_);
  return {streams_.begin(), streams_.end()};
}

// One sweep now and then costs the tick's path nothing; a timer for each write would.
void StreamSet::WatchForStalls() {
  const std::chrono::milliseconds timeout = runtime_.options.write_timeout;
  const auto period = std::clamp<std::chrono::milliseconds>(
      timeout / 4, std::chrono::milliseconds(1), std::chrono::seconds(1));
  std::unique_lock lock(mutex_);
  while (!closing_.wait_for(lock, period, [this] { return closed_; })) {
    lock.unlock();
    const SteadyClock::time_point cutoff = SteadyClock::now() - timeout;
    for (const std::shared_ptr<StreamCall>& stream : Streams()) stream->CancelIfStalled(cutoff);
    lock.lock();
  }
}

}  // namespace sinew

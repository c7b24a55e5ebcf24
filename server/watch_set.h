// A server's open watches.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "server/watch_call.h"

namespace sinew {

// Counts them, and polls them from a thread that sleeps while there are none.
class WatchSet {
 public:
  explicit WatchSet(Runtime runtime);
  ~WatchSet();

  absl::Status Add(std::shared_ptr<WatchCall> watch);
  void Remove(const std::shared_ptr<WatchCall>& watch);
  int count() const;
  // Ends them all, and admits no more.
  void Close();

 private:
  std::vector<std::shared_ptr<WatchCall>> Watches() const;
  // False once it is closed.
  bool AwaitNextPoll();

  const Runtime runtime_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  bool closed_ = false;
  std::vector<std::shared_ptr<WatchCall>> watches_;
  std::thread poller_;
};

}  // namespace sinew

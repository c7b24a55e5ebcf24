// A server's open watches.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "server/calls/call_set.h"
#include "server/calls/watch_call.h"

namespace sinew {

// Polls them from a thread that sleeps while there are none.
class WatchSet {
 public:
  WatchSet();
  ~WatchSet();

  absl::Status Add(std::shared_ptr<WatchCall> watch);
  void Remove(const std::shared_ptr<WatchCall>& watch) { watches_.Remove(watch); }
  int count() const { return static_cast<int>(watches_.size()); }
  // Ends them all, and admits no more.
  void Close();

 private:
  // False once it is closed.
  bool AwaitNextPoll();

  CallSet<WatchCall> watches_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool closed_ = false;
  std::thread poller_;
};

}  // namespace sinew

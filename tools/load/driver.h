// The two threads that drive some of a trial's scenes: one sends on time, and one receives.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "sinew/client/raw_streams.h"
#include "tools/load/script.h"
#include "tools/load/trial_stats.h"

namespace sinew::load {

class Driver {
 public:
  struct Seat {
    size_t scene;  // Its place in the schedule.
    std::string id;
    Client client;
  };

  // Sends each scene, which must exist, its tick 0. The seats are in the order of the schedule.
  Driver(std::vector<Seat> seats, const Script& script, Tally& tally);
  // Stops at once, and cancels the streams.
  ~Driver();

  void Start(const Schedule& schedule);

 private:
  void Pace(const Schedule& schedule);
  // False if it is time to stop.
  bool SleepUntil(Clock::time_point time);
  void Collect();

  const std::vector<Seat> seats_;
  const Script& script_;
  Tally& tally_;
  RawStreams streams_;

  std::mutex mutex_;
  std::condition_variable stop_asked_;
  std::atomic<bool> stopping_ = false;
  std::thread collector_;
  std::thread pacer_;
};

}  // namespace sinew::load

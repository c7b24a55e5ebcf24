// The two threads that drive some of a trial's scenes: one sends on time, and one receives.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "sinew/raw_streams.h"
#include "tools/load/trial_stats.h"
#include "tools/load/workload/script.h"

namespace sinew::load {

class Driver {
 public:
  struct SceneStream {
    size_t scene;  // Its place in the schedule.
    std::string id;
    Client client;
  };

  // Sends each scene, which must exist, its tick 0. The scenes are in the order of the schedule.
  Driver(std::vector<SceneStream> scenes, const Script& script, TrialStats& stats);
  // Stops at once, and cancels the streams.
  ~Driver();

  void Start(const Schedule& schedule);

 private:
  void SendLoop(const Schedule& schedule);
  // False if it is time to stop.
  bool SleepUntil(Clock::time_point time);
  void ReceiveLoop();

  const std::vector<SceneStream> scenes_;
  const Script& script_;
  TrialStats& stats_;
  RawStreams streams_;

  std::mutex mutex_;
  std::condition_variable stop_asked_;
  std::atomic<bool> stopping_ = false;
  std::thread receiver_;
  std::thread sender_;
};

}  // namespace sinew::load

// What a server does as time passes, and no call asks for.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "server/access/access.h"
#include "server/calls/stream_call.h"
#include "server/runtime.h"
#include "server/scenes/scene_table.h"

namespace sinew {

// A round now and then costs the tick's path nothing; a timer for each write and lease would.
class Maintenance {
 public:
  Maintenance(Runtime runtime, Access& access, SceneTable& scenes, StreamSet& streams);
  ~Maintenance();

 private:
  using Scenes = std::vector<std::shared_ptr<HostedScene>>;

  void RunOnce();
  void MeasureLoad(const Scenes& scenes);
  std::chrono::nanoseconds ServingTime() const;

  const Runtime runtime_;
  Access& access_;
  SceneTable& scenes_;
  StreamSet& streams_;
  Stopwatch round_;
  std::chrono::nanoseconds serving_time_ = ServingTime();

  std::mutex mutex_;
  std::condition_variable closing_;
  bool closed_ = false;
  std::thread thread_;
};

}  // namespace sinew

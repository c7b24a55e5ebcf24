// What a server does as time passes, and no call asks for.
#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "server/access/access.h"
#include "server/calls/stream_call.h"
#include "server/runtime.h"
#include "server/scenes/scene_table.h"

namespace sinew {

// It checks liveness, access files, write timeouts, load and leases in one periodic pass. A timer
// for each write and each lease would slow every tick.
class Maintenance {
 public:
  Maintenance(Runtime runtime, Access& access, SceneTable& scenes, StreamSet& streams)
      : runtime_(runtime), access_(access), scenes_(scenes), streams_(streams) {}

 private:
  static constexpr std::chrono::milliseconds kPeriod{250};

  using Scenes = std::vector<std::shared_ptr<HostedScene>>;

  void RunOnce();
  void MeasureLoad(const Scenes& scenes, SteadyClock::time_point now);
  std::chrono::nanoseconds ServingTime() const;

  const Runtime runtime_;
  Access& access_;
  SceneTable& scenes_;
  StreamSet& streams_;
  SteadyClock::time_point measured_at_ = runtime_.clock.Now();
  std::chrono::nanoseconds serving_time_ = ServingTime();
  // Last, so that it starts after the rest and stops before them.
  const std::unique_ptr<ServerClock::Timer> timer_ =
      runtime_.clock.Every(kPeriod, [this] { RunOnce(); });
};

}  // namespace sinew

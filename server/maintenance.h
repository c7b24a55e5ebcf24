// What a server does as time passes, and no call asks for.
#pragma once

#include <grpcpp/resource_quota.h>

#include <chrono>
#include <memory>
#include <vector>

#include "server/access/access.h"
#include "server/calls/stream_call.h"
#include "server/http/http_server.h"
#include "server/runtime.h"
#include "server/scenes/scene_table.h"
#include "server/store/handover.h"

namespace sinew {

// What gRPC may buffer before it cancels calls, beside scenes that hold so much.
size_t TransportBytes(const ServerLimits& limits, uint64_t scene_bytes);

// It checks liveness, access files, write timeouts, load, leases, the heap and the store in one
// periodic pass. A timer for each write and each lease would slow every tick.
class Maintenance {
 public:
  struct Parts {
    Access& access;
    ServerQuota& quota;
    SceneTable& scenes;
    StreamSet& streams;
    grpc::ResourceQuota& transport;
    Handover* handover;  // Null if there is no store.
    HttpServer* web;     // Null if there is no web port.
  };

  Maintenance(Runtime runtime, const Parts& parts) : runtime_(runtime), parts_(parts) {}

 private:
  static constexpr std::chrono::milliseconds kPeriod{250};

  using Scenes = std::vector<std::shared_ptr<HostedScene>>;

  void RunOnce();
  void MeasureLoad(const Scenes& scenes, SteadyClock::time_point now);
  void ProbeStore(SteadyClock::time_point now);
  std::chrono::nanoseconds ServingTime() const;

  const Runtime runtime_;
  const Parts parts_;
  SteadyClock::time_point probed_at_ = runtime_.clock.Now();
  SteadyClock::time_point measured_at_ = runtime_.clock.Now();
  std::chrono::nanoseconds serving_time_ = ServingTime();
  // Last, so that it starts after the rest and stops before them.
  const std::unique_ptr<ServerClock::Timer> timer_ =
      runtime_.clock.Every(kPeriod, [this] { RunOnce(); });
};

}  // namespace sinew

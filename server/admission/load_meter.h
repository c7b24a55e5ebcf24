// What a scene's ticks have been costing.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>

#include "server/admission/quota.h"
#include "server/scheduling/workers.h"
#include "sinew/server/options.h"

namespace sinew {

// It decides only where a tick runs and whether other scenes are admitted, never a result.
//
// Nobody can know what a new scene will cost, so it starts on trial: its ticks go behind those of
// its tenant's settled scenes. It settles once it has ticked for a while on a server that had room.
class LoadMeter {
 public:
  LoadMeter(const ServerOptions& options, const ServerClock& clock, TenantQuota& quota)
      : options_(options),
        clock_(clock),
        quota_(quota),
        busy_(clock),
        reservation_(quota, Resource::kLoad) {}

  // These four are for the scene's strand. `cpu` is the calling thread's part, which a busy
  // machine does not inflate as it does `wall`. It takes two system calls to read, so it may be
  // left out while ticks are too short for it to matter.
  bool WantsCpuTime() const { return !quick_ || ticks_.cpu > options_.quick_tick; }
  void RecordTick(std::chrono::nanoseconds wall, std::optional<std::chrono::nanoseconds> cpu,
                  uint64_t sessions);
  void RecordRead(std::chrono::nanoseconds cpu) { reads_.Record(cpu, options_.heavy_tick); }
  // Until there is something to measure, its load is taken to be that of such a solve every `dt`.
  void Presume(std::chrono::duration<double> solve, std::chrono::duration<double> dt);

  // Any thread may ask these.
  BusyTime& busy() { return busy_; }
  bool quick() const { return quick_ && !ticks_.heavy && !IsHeldBack(); }
  // The share of one core that it has used lately, as measured.
  double load() const;
  bool settled() const { return settled_; }
  WorkQueue QueueForTicks(bool heavy = false) const;
  WorkQueue QueueForReads(bool heavy = false) const { return QueueForTicks(heavy || reads_.heavy); }

  // For the one thread that measures load. `has_room` is whether the server had any meanwhile.
  void AverageIn(double cpu_seconds, double over_seconds, bool has_room);
  // The load of a scene that is gone must not keep its successor out.
  void End();

 private:
  // The highest of the last few costs, so that one cheap task does not hide the others.
  struct RecentCost {
    void Record(std::chrono::nanoseconds latest, std::chrono::nanoseconds threshold) {
      cpu = std::max(latest, cpu / 2);
      heavy = cpu > threshold;
    }

    std::chrono::nanoseconds cpu{};
    std::atomic<bool> heavy = false;
  };

  bool IsHeldBack() const { return !settled_ && quota_.server().crowded(); }
  void Publish();

  const ServerOptions& options_;
  const ServerClock& clock_;
  TenantQuota& quota_;
  BusyTime busy_;
  RecentCost ticks_;
  RecentCost reads_;
  std::atomic<bool> quick_ = false;
  std::atomic<bool> ticked_ = false;
  std::atomic<bool> settled_ = false;
  uint64_t sessions_on_trial_ = 0;

  mutable std::mutex mutex_;  // For the rest.
  double load_ = 0;
  double presumed_ = 0;
  SteadyClock::time_point presumed_until_;
  int periods_with_room_ = 0;
  bool ended_ = false;
  Reservation reservation_;
};

}  // namespace sinew

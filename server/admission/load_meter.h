// What a scene's ticks have been costing.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>

#include "server/admission/quota.h"
#include "server/scheduling/workers.h"
#include "sinew/server/options.h"

namespace sinew {

// It decides only where a tick runs and whether other scenes are admitted, never a result.
class LoadMeter {
 public:
  LoadMeter(const ServerOptions& options, TenantQuota& quota)
      : options_(options), reservation_(quota, Resource::kLoad) {}

  // `cpu` is the calling thread's part, which a busy machine does not inflate as it does `wall`.
  void RecordTick(std::chrono::duration<double> wall, std::chrono::nanoseconds cpu) {
    busy_seconds_ += wall.count();
    quick_ = wall < options_.quick_tick;
    ticks_.Record(cpu, options_.heavy_tick);
  }

  void RecordRead(std::chrono::nanoseconds cpu) {
    busy_seconds_ += std::chrono::duration<double>(cpu).count();
    reads_.Record(cpu, options_.heavy_tick);
  }

  // Any thread may ask these.
  bool quick() const { return quick_ && !ticks_.heavy; }
  WorkerClass class_for_ticks() const {
    return ticks_.heavy ? WorkerClass::kHeavy : WorkerClass::kLight;
  }
  WorkerClass class_for_reads() const {
    return reads_.heavy ? WorkerClass::kHeavy : class_for_ticks();
  }

  // For the one thread that measures load.
  double TakeBusySeconds() { return busy_seconds_.exchange(0); }
  void AverageIn(double cpu_seconds, double over_seconds) {
    constexpr double kMemorySeconds = 1;
    load_ = std::lerp(cpu_seconds / over_seconds, load_, std::exp(-over_seconds / kMemorySeconds));
    reservation_.Set(static_cast<uint64_t>(load_ * kFullLoad));
  }

  // The load of a scene that is gone must not keep its successor out.
  void End() { reservation_.Set(0); }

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

  const ServerOptions& options_;
  RecentCost ticks_;
  RecentCost reads_;
  std::atomic<bool> quick_ = false;
  std::atomic<double> busy_seconds_ = 0;
  double load_ = 0;
  Reservation reservation_;
};

}  // namespace sinew

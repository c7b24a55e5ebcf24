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
class Pace {
 public:
  Pace(const ServerOptions& options, Account& account)
      : options_(options), claim_(account, Resource::kLoad) {}

  // `cpu` is the calling thread's part, which a busy machine does not inflate as it does `seconds`.
  void RecordTick(double seconds, std::chrono::nanoseconds cpu) {
    busy_seconds_ += seconds;
    quick_ = std::chrono::duration<double>(seconds) < options_.quick_tick;
    ticks_.Record(cpu, options_.heavy_tick);
  }

  void RecordReading(std::chrono::nanoseconds cpu) {
    busy_seconds_ += std::chrono::duration<double>(cpu).count();
    readings_.Record(cpu, options_.heavy_tick);
  }

  // Any thread may ask these.
  bool quick() const { return quick_ && !ticks_.heavy; }
  Duty duty() const { return ticks_.heavy ? Duty::kHeavy : Duty::kLight; }
  Duty reading_duty() const { return readings_.heavy ? Duty::kHeavy : duty(); }

  // For the one thread that measures load.
  double TakeBusySeconds() { return busy_seconds_.exchange(0); }
  void AverageIn(double cpu_seconds, double over_seconds) {
    constexpr double kMemorySeconds = 1;
    load_ = std::lerp(cpu_seconds / over_seconds, load_, std::exp(-over_seconds / kMemorySeconds));
    claim_.Set(static_cast<uint64_t>(load_ * kFullLoad));
  }

  // The load of a scene that is gone must not keep its successor out.
  void End() { claim_.Set(0); }

 private:
  // The dearest of the last few, so that one cheap turn does not hide the others.
  struct Recent {
    void Record(std::chrono::nanoseconds latest, std::chrono::nanoseconds threshold) {
      cpu = std::max(latest, cpu / 2);
      heavy = cpu > threshold;
    }

    std::chrono::nanoseconds cpu{};
    std::atomic<bool> heavy = false;
  };

  const ServerOptions& options_;
  Recent ticks_;
  Recent readings_;
  std::atomic<bool> quick_ = false;
  std::atomic<double> busy_seconds_ = 0;
  double load_ = 0;
  Claim claim_;
};

}  // namespace sinew

#include "server/admission/load_meter.h"

#include <algorithm>
#include <cmath>

namespace sinew {

void LoadMeter::RecordTick(std::chrono::nanoseconds wall,
                           std::optional<std::chrono::nanoseconds> cpu, uint64_t sessions) {
  // A lobby that fills with a crowd is as unknown as a new scene.
  constexpr uint64_t kFewSessions = 256;
  quick_ = wall < options_.quick_tick;
  // One that was slow and not measured may only have been preempted. The next ones are measured.
  ticks_.Record(cpu.value_or(std::min<std::chrono::nanoseconds>(wall, options_.heavy_tick)),
                options_.heavy_tick);
  ticked_ = true;
  if (sessions > 2 * sessions_on_trial_ + kFewSessions) settled_ = false;
  if (!settled_) sessions_on_trial_ = sessions;
}

void LoadMeter::Presume(std::chrono::duration<double> solve, std::chrono::duration<double> dt) {
  // A first solve is slow, since nothing is in cache.
  constexpr double kWarmShare = 2.0 / 3;
  // It may not be ticked in real time at all, so it takes several such scenes to fill a server.
  const double most = options_.threads / 8.0;
  if (!(dt.count() > 0)) return;
  const std::lock_guard lock(mutex_);
  presumed_ = std::min(kWarmShare * (solve / dt), most);
  presumed_until_ = clock_.Now() + std::chrono::seconds(2);
  Publish();
}

double LoadMeter::load() const {
  const std::lock_guard lock(mutex_);
  return load_;
}

WorkQueue LoadMeter::QueueForTicks(bool heavy) const {
  // The kernel then keeps it from slowing settled scenes of the other class too.
  if (IsHeldBack()) return {WorkerClass::kSetup, {&quota_}};
  return {heavy || ticks_.heavy ? WorkerClass::kHeavy : WorkerClass::kLight, {&quota_, !settled_}};
}

void LoadMeter::AverageIn(double cpu_seconds, double over_seconds, bool has_room) {
  constexpr double kMemorySeconds = 1;
  constexpr int kPeriodsOnTrial = 3;
  const std::lock_guard lock(mutex_);
  load_ = std::lerp(cpu_seconds / over_seconds, load_, std::exp(-over_seconds / kMemorySeconds));
  if (clock_.Now() > presumed_until_) presumed_ = 0;
  Publish();

  const bool ticked = ticked_.exchange(false);
  if (settled_ || !has_room) {
    periods_with_room_ = 0;
  } else if (ticked && ++periods_with_room_ == kPeriodsOnTrial) {
    settled_ = true;
  }
}

void LoadMeter::End() {
  const std::lock_guard lock(mutex_);
  ended_ = true;
  Publish();
}

void LoadMeter::Publish() {
  reservation_.Set(ended_ ? 0 : static_cast<uint64_t>(std::max(load_, presumed_) * kFullLoad));
}

}  // namespace sinew

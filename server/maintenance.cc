#include "server/maintenance.h"

#include <algorithm>
#include <utility>

namespace sinew {

size_t TransportBytes(const ServerLimits& limits, uint64_t scene_bytes) {
  constexpr uint64_t kLeast = 32 << 20;
  const uint64_t left = limits.memory_bytes - std::min(limits.memory_bytes, scene_bytes);
  return std::max({left, limits.memory_bytes / 8, kLeast});
}

void Maintenance::RunOnce() {
  runtime_.workers.Probe();
  parts_.access.Reload();
  const SteadyClock::time_point now = runtime_.clock.Now();
  for (const std::shared_ptr<StreamCall>& stream : parts_.streams.All()) stream->Poll(now);
  if (parts_.web != nullptr) parts_.web->Poll(now);

  const Scenes scenes = parts_.scenes.All();
  MeasureLoad(scenes, now);
  uint64_t scene_bytes = 0;
  for (const ScenePointer& scene : scenes) {
    scene_bytes += scene->held_bytes();
    if (scene->LeaseLeft() >= SteadyClock::duration::zero()) continue;
    // On the strand, since a tick that is running renews the lease as it ends.
    scene->Dispatch(scene->QueueForReads(), [&table = parts_.scenes](HostedScene& target) {
      table.Expire(target.shared_from_this());
    });
  }
  parts_.transport.Resize(TransportBytes(runtime_.options.limits, scene_bytes));
  parts_.quota.TrimHeap();
  ProbeStore(now);
}

void Maintenance::ProbeStore(SteadyClock::time_point now) {
  if (parts_.handover == nullptr || now - probed_at_ < std::chrono::seconds(10)) return;
  probed_at_ = now;
  runtime_.workers.Post(WorkQueue::For(nullptr, WorkerClass::kSetup),
                        [store = parts_.handover] { store->Probe(); });
}

// The time that a scene's ticks take leaves out gRPC, which is most of a small scene's cost. So the
// process's CPU time is shared out in proportion to it. It counts in full if it is more, as it is
// on a machine that gives the server fewer cores than it has threads.
void Maintenance::MeasureLoad(const Scenes& scenes, SteadyClock::time_point now) {
  // CPU time beyond this factor is not due to the scenes, but to watchers or the host program.
  const double most_overhead = std::max(20, runtime_.options.threads);
  const double seconds =
      std::chrono::duration<double>(now - std::exchange(measured_at_, now)).count();
  const std::chrono::nanoseconds before = std::exchange(serving_time_, ServingTime());
  const double cpu = std::chrono::duration<double>(serving_time_ - before).count();

  std::vector<double> busy;
  double all_busy = 0;
  double settled_busy = 0;
  for (const ScenePointer& scene : scenes) {
    all_busy +=
        busy.emplace_back(std::chrono::duration<double>(scene->load_meter().busy().Take()).count());
    settled_busy += scene->load_meter().settled() ? busy.back() : 0;
  }
  const double overhead = all_busy > 0 ? std::clamp(cpu / all_busy, 1.0, most_overhead) : 1;
  const bool full =
      all_busy * overhead * kFullLoad >= seconds * static_cast<double>(parts_.quota.MostLoad());
  parts_.quota.set_crowded(full && settled_busy > 0);
  for (size_t i = 0; i < scenes.size(); ++i) {
    scenes[i]->load_meter().AverageIn(busy[i] * overhead, seconds,
                                      !full || scenes[i]->quota().IsUnderItsLoadShare());
  }
}

std::chrono::nanoseconds Maintenance::ServingTime() const {
  return runtime_.clock.ProcessCpuTime() - runtime_.workers.setup_time();
}

}  // namespace sinew

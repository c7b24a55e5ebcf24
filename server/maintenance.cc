#include "server/maintenance.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace sinew {

void Maintenance::RunOnce() {
  runtime_.workers.Probe();
  access_.Reload();
  const SteadyClock::time_point now = runtime_.clock.Now();
  for (const std::shared_ptr<StreamCall>& stream : streams_.All()) stream->Poll(now);

  const Scenes scenes = scenes_.All();
  MeasureLoad(scenes, now);
  for (const std::shared_ptr<HostedScene>& scene : scenes) {
    if (!scene->LeaseHasExpired()) continue;
    scene->Dispatch(scene->class_for_reads(),
                    [&table = scenes_](HostedScene& target) { table.Expire(target); });
  }
}

// The time that a scene's ticks take leaves out gRPC, which is most of a small scene's cost, and
// a large scene's other threads. So the process's CPU time is shared out in proportion to it.
void Maintenance::MeasureLoad(const Scenes& scenes, SteadyClock::time_point now) {
  // CPU time beyond this factor is not due to the scenes, but to watchers or the host program.
  const double most_overhead = std::max(20, runtime_.options.threads);
  const double seconds =
      std::chrono::duration<double>(now - std::exchange(measured_at_, now)).count();
  const std::chrono::nanoseconds before = std::exchange(serving_time_, ServingTime());
  const double cpu = std::chrono::duration<double>(serving_time_ - before).count();

  std::vector<double> busy;
  for (const auto& scene : scenes) busy.push_back(scene->load_meter().TakeBusySeconds());
  const double all_busy = std::accumulate(busy.begin(), busy.end(), 0.0);
  const double overhead = all_busy > 0 ? std::clamp(cpu / all_busy, 1.0, most_overhead) : 1;
  for (size_t i = 0; i < scenes.size(); ++i) {
    if (!scenes[i]->closed()) scenes[i]->load_meter().AverageIn(busy[i] * overhead, seconds);
  }
}

std::chrono::nanoseconds Maintenance::ServingTime() const {
  return runtime_.clock.ProcessCpuTime() - runtime_.workers.setup_time();
}

}  // namespace sinew

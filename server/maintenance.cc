#include "server/maintenance.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "server/process/machine.h"

namespace sinew {

Maintenance::Maintenance(Runtime runtime, Access& access, SceneTable& scenes, StreamSet& streams)
    : runtime_(runtime), access_(access), scenes_(scenes), streams_(streams), thread_([this] {
        constexpr std::chrono::milliseconds kPeriod(250);
        std::unique_lock lock(mutex_);
        while (!closing_.wait_for(lock, kPeriod, [this] { return closed_; })) RunOnce();
      }) {}

Maintenance::~Maintenance() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  closing_.notify_all();
  thread_.join();
}

void Maintenance::RunOnce() {
  runtime_.workers.Probe();
  access_.Reload();
  const SteadyClock::time_point now = SteadyClock::now();
  for (const std::shared_ptr<StreamCall>& stream : streams_.All()) stream->Poll(now);

  const Scenes scenes = scenes_.All();
  MeasureLoad(scenes);
  for (const std::shared_ptr<HostedScene>& scene : scenes) {
    if (!scene->LeaseHasExpired()) continue;
    scene->Dispatch(scene->class_for_reads(),
                    [&table = scenes_](HostedScene& target) { table.Expire(target); });
  }
}

// The time that a scene's ticks take leaves out gRPC, which is most of a small scene's cost, and
// the helpers of a large one. So the process's CPU time is shared out in proportion to it.
void Maintenance::MeasureLoad(const Scenes& scenes) {
  // More than this is not on the scenes' account: it is watchers, say, or the host program.
  const double most_overhead = std::max(20, runtime_.options.threads);
  const double seconds = round_.Lap();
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
  return ProcessCpuTime() - runtime_.workers.setup_time();
}

}  // namespace sinew

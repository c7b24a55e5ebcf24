#include "tools/load/driver.h"

#include <ctime>
#include <utility>

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace sinew::load {
namespace {

std::vector<Client> ClientsOf(const std::vector<Driver::SceneStream>& scenes) {
  std::vector<Client> clients;
  for (const Driver::SceneStream& scene : scenes) clients.push_back(scene.client);
  return clients;
}

grpc::ByteBuffer AddressedTo(const std::string& scene, const grpc::ByteBuffer& tick) {
  v1::Tick address;
  address.set_scene(scene);
  return MergedWith(tick, address);
}

// Of the calling thread, which began at `start`.
double BusyShare(Clock::time_point start) {
  timespec used = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return Seconds(std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec)) /
         (Clock::now() - start);
}

// By default Linux lets a sleep run 50 microseconds over, which would count as latency.
void WakeOnTime() {
#ifdef __linux__
  prctl(PR_SET_TIMERSLACK, 1);
#endif
}

}  // namespace

Driver::Driver(std::vector<SceneStream> scenes, const Script& script, TrialStats& stats)
    : scenes_(std::move(scenes)), script_(script), stats_(stats), streams_(ClientsOf(scenes_)) {
  for (size_t i = 0; i < scenes_.size(); ++i)
    streams_.Send(i, AddressedTo(scenes_[i].id, script.Tick(0)));
  receiver_ = std::thread([this] { ReceiveLoop(); });
}

Driver::~Driver() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stop_asked_.notify_one();
  if (sender_.joinable()) sender_.join();
  streams_.Cancel();
  receiver_.join();
}

void Driver::Start(const Schedule& schedule) {
  sender_ = std::thread([this, schedule] {
    const Clock::time_point start = Clock::now();
    WakeOnTime();
    SendLoop(schedule);
    stats_.ThreadEnded(BusyShare(start));
  });
}

void Driver::SendLoop(const Schedule& schedule) {
  for (uint64_t tick = 1; tick <= schedule.last; ++tick) {
    const grpc::ByteBuffer& bytes = script_.Tick(tick);
    for (size_t i = 0; i < scenes_.size(); ++i) {
      if (!SleepUntil(schedule.Due(scenes_[i].scene, tick))) return;
      stats_.Sent(scenes_[i].scene, tick, bytes.Length(), Clock::now());
      streams_.Send(i, bytes);
    }
  }
}

bool Driver::SleepUntil(Clock::time_point time) {
  if (Clock::now() < time) {
    std::unique_lock lock(mutex_);
    stop_asked_.wait_until(lock, time, [&] { return stopping_.load(); });
  }
  return !stopping_;
}

void Driver::ReceiveLoop() {
  const Clock::time_point start = Clock::now();
  absl::StatusOr<RawStreams::Answer> answer;
  while ((answer = streams_.Next()).ok()) {
    stats_.Received(scenes_[answer->stream].scene, answer->frame, Clock::now());
  }
  if (!stopping_) stats_.Fail(answer.status());
  stats_.ThreadEnded(BusyShare(start));
}

}  // namespace sinew::load

#include "tools/load/trial.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "client/cpp/connection.h"
#include "solvers/base/problem_code.h"
#include "solvers/base/text.h"
#include "tools/load/driver.h"

namespace sinew::load {
namespace {

constexpr std::chrono::milliseconds kPollPeriod(50);
// After the last tick was due, frames are awaited for this long.
constexpr Seconds kLastFramesWait(1);
// Bounds the replay that checks the poses: characters, summed over its ticks.
constexpr uint64_t kMostReplayed = 1'000'000;

Schedule PlanTicks(const Workload& workload, const TrialOptions& options) {
  Schedule schedule = {.period = Seconds(1 / options.rate), .scenes = options.scenes};
  if (workload.recorded) {
    schedule.last = workload.script.ticks.size() - 1;
  } else {
    schedule.first_timed = 1 + std::llround(options.warm_up_seconds * options.rate);
    schedule.last =
        schedule.first_timed + std::max(std::llround(options.seconds * options.rate), 1LL) - 1;
  }
  return schedule;
}

uint64_t ConnectionsFor(const Script& script, const TrialOptions& options) {
  constexpr uint64_t kMostByDefault = 256;
  if (options.connections > 0) return options.connections;
  if (script.Tick(1).Length() > client_internal::kMostSharedMessageBytes) return kMostByDefault;
  return 1 + (options.scenes - 1) / client_internal::kMostScenesOnAConnection;
}

class Trial {
 public:
  Trial(const Workload& workload, const TrialOptions& options, const Observer& observer)
      : workload_(workload),
        options_(options),
        observer_(observer),
        schedule_(PlanTicks(workload, options)),
        stats_(schedule_,
               std::min(schedule_.last, kMostReplayed / (workload.checked().characters + 1) + 1)),
        outcome_{.scenes = options.scenes,
                 .characters_in_scene = workload.script.characters,
                 .rate = options.rate} {}

  absl::StatusOr<Outcome> Run(const Registry& types) {
    absl::Status status = CreateScenes();
    if (status.ok()) status = FillScenes();
    if (status.ok()) status = TickScenes();
    drivers_.clear();
    status.Update(DeleteScenes());
    if (!status.ok()) return status;

    outcome_.counts = stats_.counts();
    outcome_.poses = CheckPoses(workload_.checked(), stats_.kept(), types);
    return std::move(outcome_);
  }

 private:
  absl::Status CreateScenes() {
    std::random_device random;
    const std::string prefix = absl::StrFormat("load-%08x%08x-", random(), random());
    v1::Scene scene = workload_.script.scene;
    const std::string& snapshot = workload_.script.snapshot;
    const uint64_t connections = ConnectionsFor(workload_.script, options_);
    for (size_t i = 0; i < options_.scenes; ++i) {
      if (observer_.interrupted()) return Interrupted();
      absl::StatusOr<Client> client =
          i < connections ? ConnectFor(options_) : scenes_[i % connections].client;
      if (!client.ok()) return client.status();
      scene.set_id(prefix + std::to_string(i));
      // Listed first: a call that fails may still have created it.
      scenes_.push_back({i, scene.id(), *std::move(client)});
      const Client& owner = scenes_.back().client;
      const absl::Status created = snapshot.empty() ? owner.CreateScene(scene).status()
                                                    : owner.Restore(scene.id(), snapshot).status();
      if (!created.ok()) return Explained(created);
    }
    return absl::OkStatus();
  }

  absl::Status FillScenes() {
    const size_t count = std::min(options_.drivers, options_.scenes);
    for (size_t first = 0; first < count; ++first) {
      std::vector<Driver::SceneStream> scenes;
      for (size_t i = first; i < scenes_.size(); i += count) scenes.push_back(scenes_[i]);
      drivers_.push_back(std::make_unique<Driver>(std::move(scenes), workload_.script, stats_));
    }
    const Clock::time_point sent = Clock::now();
    for (auto backlog = stats_.backlog(); backlog.fewest_frames == 0; backlog = stats_.backlog()) {
      if (observer_.interrupted()) return Interrupted();
      if (absl::Status alive = CheckAlive(backlog, sent); !alive.ok()) return alive;
      std::this_thread::sleep_for(kPollPeriod / 10);
    }
    return workload_.recorded ? absl::OkStatus() : FirstError(stats_.kept().at(0));
  }

  // A scene that refused its characters would give fine figures.
  static absl::Status FirstError(const grpc::ByteBuffer& bytes) {
    v1::Frame frame;
    if (!FromWire(bytes, frame)) return absl::DataLossError("malformed: the answer is not a frame");
    for (const v1::Problem& problem : frame.problems()) {
      if (problem.severity() == v1::Problem::SEVERITY_WARNING) continue;
      const bool limit = problem.code() == code::kLimitExceeded.name;
      return {limit ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kInvalidArgument,
              ToLine(problem)};
    }
    return absl::OkStatus();
  }

  absl::Status TickScenes() {
    schedule_ = stats_.StartAt(Clock::now() + std::chrono::milliseconds(10));
    for (const std::unique_ptr<Driver>& driver : drivers_) driver->Start(schedule_);

    // The metrics are read just before the first timed tick, and after the last.
    const Clock::time_point timed_from = schedule_.Due(0, schedule_.first_timed);
    const auto lead = std::chrono::duration_cast<Clock::duration>(schedule_.period / 4);
    if (absl::Status watched = WatchUntil(timed_from - lead); !watched.ok()) return watched;
    const absl::StatusOr<std::optional<ServerUsage>> before = ReadUsage();
    if (absl::Status watched = WatchUntil(Clock::time_point::max()); !watched.ok()) return watched;
    const Clock::time_point end = Clock::now();
    drivers_.clear();

    if (outcome_.stop_reason == StopReason::kFellBehind) stats_.GiveUp(end);
    outcome_.seconds =
        outcome_.stop_reason == StopReason::kComplete ? PlannedSeconds() : TimedSeconds(end);
    const absl::StatusOr<std::optional<ServerUsage>> after = ReadUsage();
    if (!before.ok()) return before.status();
    if (!after.ok()) return after.status();
    if (*before && *after) outcome_.server = (*after)->Since(**before);
    return absl::OkStatus();
  }

  // Or until the run has ended.
  absl::Status WatchUntil(Clock::time_point time) {
    while (outcome_.stop_reason == StopReason::kNotYet && Clock::now() < time) {
      std::this_thread::sleep_until(std::min<Clock::time_point>(Clock::now() + kPollPeriod, time));
      const TrialStats::Backlog backlog = stats_.backlog();
      outcome_.stop_reason = StopReasonAt(backlog);
      if (outcome_.stop_reason != StopReason::kNotYet) break;
      if (absl::Status alive = CheckAlive(backlog, backlog.oldest_due); !alive.ok()) return alive;
      if (observer_.show) {
        observer_.show(
            {outcome_.characters(), TimedSeconds(Clock::now()), PlannedSeconds(), stats_.counts()});
      }
    }
    return absl::OkStatus();
  }

  StopReason StopReasonAt(const TrialStats::Backlog& backlog) const {
    if (backlog.fewest_frames > schedule_.last) return StopReason::kComplete;
    if (observer_.interrupted()) return StopReason::kInterrupted;
    const Clock::time_point now = Clock::now();
    const bool overdue = now > schedule_.Due(0, schedule_.last + 2) + kLastFramesWait ||
                         now - backlog.oldest_due > Seconds(options_.timeout_seconds);
    // Only a server that is still answering has fallen behind. A silent one soon times out.
    const bool answering = backlog.failure.ok() && now - backlog.last_frame < 2 * kPollPeriod;
    return overdue && answering ? StopReason::kFellBehind : StopReason::kNotYet;
  }

  double TimedSeconds(Clock::time_point until) const {
    const Seconds passed = until - schedule_.Due(0, schedule_.first_timed);
    return std::clamp(passed.count(), 0.0, PlannedSeconds());
  }

  double PlannedSeconds() const {
    return static_cast<double>(schedule_.last + 1 - schedule_.first_timed) / options_.rate;
  }

  absl::StatusOr<std::optional<ServerUsage>> ReadUsage() const {
    if (options_.metrics.empty()) return std::nullopt;
    return ServerUsage::Read(options_.metrics);
  }

  // A frame has been owed since `owed_since`.
  absl::Status CheckAlive(const TrialStats::Backlog& backlog, Clock::time_point owed_since) const {
    if (!backlog.failure.ok()) return Explained(backlog.failure);
    const Seconds silence = Clock::now() - std::max(backlog.last_frame, owed_since);
    if (silence.count() < options_.timeout_seconds) return absl::OkStatus();
    return Explained(absl::DeadlineExceededError(""));
  }

  absl::Status DeleteScenes() const {
    absl::Status status;
    for (const Driver::SceneStream& scene : scenes_) {
      const absl::Status deleted = scene.client.DeleteScene(scene.id);
      if (!deleted.ok() && !absl::IsNotFound(deleted)) status.Update(Explained(deleted));
      if (absl::IsUnavailable(deleted) || absl::IsDeadlineExceeded(deleted)) break;
    }
    return status;
  }

  // gRPC's own words for a broken connection name neither the server nor the cause.
  absl::Status Explained(const absl::Status& status) const {
    const std::string server = Quoted(options_.server);
    if (absl::IsDeadlineExceeded(status)) {
      return absl::DeadlineExceededError(absl::StrFormat(
          "timeout: %s: the server has not answered for %g s, and may keep scenes called load-*; "
          "lower the load, or raise --timeout",
          server, options_.timeout_seconds));
    }
    if (!absl::IsUnavailable(status)) return status;
    return absl::UnavailableError(
        absl::StrFormat("server-lost: %s: the server went away during the run (%s)", server,
                        Quoted(std::string(status.message()))));
  }

  const Workload& workload_;
  const TrialOptions& options_;
  const Observer& observer_;
  Schedule schedule_;
  TrialStats stats_;
  Outcome outcome_;
  std::vector<Driver::SceneStream> scenes_;
  std::vector<std::unique_ptr<Driver>> drivers_;
};

}  // namespace

bool Outcome::KeptUp() const {
  return stop_reason == StopReason::kComplete && counts.latency.Quantile(0.99) <= period();
}

bool Outcome::TesterBound() const {
  constexpr double kSaturated = 0.9;
  const double lateness = counts.lateness.Quantile(0.99);
  return counts.busiest_thread > kSaturated ||
         (lateness > period() / 4 && lateness > counts.latency.Quantile(0.99) / 2);
}

absl::StatusOr<Client> ConnectFor(const TrialOptions& options) {
  ClientOptions client = options.client;
  client.connect_timeout = client.call_timeout =
      std::chrono::ceil<std::chrono::milliseconds>(Seconds(options.timeout_seconds));
  return Client::Connect(options.server, client);
}

absl::StatusOr<Outcome> RunTrial(const Workload& workload, const TrialOptions& options,
                                 const Registry& types, const Observer& observer) {
  return Trial(workload, options, observer).Run(types);
}

}  // namespace sinew::load

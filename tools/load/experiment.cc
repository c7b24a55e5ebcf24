#include "tools/load/experiment.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "tools/load/capacity.h"

namespace sinew::load {
namespace {

// A load is a number of steps: scenes, or else characters in each scene.
class ExperimentRun {
 public:
  ExperimentRun(const Experiment& experiment, const Registry& types, const Observer& observer,
                const std::function<void(const Outcome&)>& on_trial, Report& report)
      : experiment_(experiment),
        types_(types),
        observer_(observer),
        on_trial_(on_trial),
        report_(report),
        given_steps_(experiment.vary_scenes ? experiment.trial.scenes : experiment.characters),
        step_characters_(std::max<uint64_t>(
            experiment.vary_scenes ? experiment.characters : experiment.trial.scenes, 1)) {}

  absl::Status Run() {
    if (!experiment_.IsSeries()) return Try(given_steps_);
    for (const uint64_t characters : experiment_.sweep) {
      const uint64_t steps =
          std::max<uint64_t>((characters + step_characters_ / 2) / step_characters_, 1);
      if (absl::Status tried = Try(steps); !tried.ok()) return tried;
    }
    return experiment_.find_capacity ? Search() : absl::OkStatus();
  }

 private:
  absl::Status Search() {
    uint64_t most = std::max<uint64_t>(experiment_.max_characters / step_characters_, 1);
    if (experiment_.vary_scenes) most = std::min(most, kMostScenes);
    bool limited = false;  // The lowest load that failed was refused, and not too slow.
    const absl::StatusOr<uint64_t> found =
        FindCapacity(given_steps_, most, [&](uint64_t steps) -> absl::StatusOr<Saturation> {
          absl::Status tried = Try(steps);
          if (absl::IsResourceExhausted(tried) && steps > 1) {
            limited = true;
            return Saturation::kOverloaded;
          }
          if (!tried.ok()) return tried;
          const Outcome& outcome = report_.trials.back();
          if (outcome.KeptUp()) return Saturation::kKeptUp;
          limited = false;
          return outcome.counts.latency.Quantile(0.9) < outcome.period() ? Saturation::kMarginal
                                                                         : Saturation::kOverloaded;
        });
    if (!found.ok()) return found.status();
    report_.capacity = {.characters = *found * step_characters_,
                        .at_limit = limited || *found == most};
    return absl::OkStatus();
  }

  absl::Status Try(uint64_t steps) {
    TrialOptions options = experiment_.trial;
    uint64_t characters = experiment_.characters;
    (experiment_.vary_scenes ? options.scenes : characters) = steps;
    if (options.scenes > kMostScenes || options.scenes * characters > experiment_.max_characters) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "limit-exceeded: %d scenes of %d characters are too many; the most is %d scenes, and "
          "--max-characters is %d",
          options.scenes, characters, kMostScenes, experiment_.max_characters));
    }
    const auto limit = report_.server.limits().find("message_bytes");
    const absl::StatusOr<Workload> workload = experiment_.make_workload(
        characters, limit == report_.server.limits().end() ? INT32_MAX : limit->second);
    if (!workload.ok()) return workload.status();

    absl::StatusOr<Outcome> tried = RunTrial(*workload, options, types_, observer_);
    if (!tried.ok()) return tried.status();
    const Outcome& outcome = report_.trials.emplace_back(*std::move(tried));
    on_trial_(outcome);
    if (outcome.poses.wrong > 0) {
      return absl::DataLossError(
          absl::StrFormat("wrong-pose: %s: the server's pose is not the embedded engine's; are the "
                          "two of one version?",
                          outcome.poses.first_wrong));
    }
    return outcome.stop_reason == StopReason::kInterrupted ? Interrupted() : absl::OkStatus();
  }

  const Experiment& experiment_;
  const Registry& types_;
  const Observer& observer_;
  const std::function<void(const Outcome&)>& on_trial_;
  Report& report_;
  const uint64_t given_steps_;
  const uint64_t step_characters_;
};

}  // namespace

absl::Status RunExperiment(const Experiment& experiment, const Registry& types,
                           const Observer& observer,
                           const std::function<void(const Outcome&)>& on_trial, Report& report) {
  return ExperimentRun(experiment, types, observer, on_trial, report).Run();
}

}  // namespace sinew::load

// The load tester. An experiment is one trial, a sweep of loads, or a search for the capacity.
//
// A trial (trial.h) creates scenes on a server and sends each the same Script of ticks, which is
// serialised beforehand from a synthetic crowd or a recording. It is open-loop: Drivers send each
// tick when it is due, answered or not, and TrialStats counts latency from that moment, so a stall
// cannot hide the ticks that wait behind it (coordinated omission). Afterwards, some of the frames
// are compared with the embedded engine's (pose_check.h), and report.h prints the results.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/status.h"
#include "tools/load/report/report.h"
#include "tools/load/trial.h"

namespace sinew::load {

struct Experiment {
  // For a number of characters in each scene, and the largest tick that the server takes.
  std::function<absl::StatusOr<Workload>(uint64_t characters, uint64_t max_tick_bytes)>
      make_workload;
  uint64_t characters = 1;  // In each scene.
  TrialOptions trial;

  // A series changes one of these two numbers, and keeps the other.
  bool vary_scenes = false;
  std::vector<uint64_t> sweep;  // Characters in all.
  bool find_capacity = false;
  uint64_t max_characters = 1'000'000;  // In all.

  bool IsSeries() const { return find_capacity || !sweep.empty(); }
};

inline constexpr uint64_t kMostScenes = 10'000;

// Adds each trial to `report`, whose `server` must be filled in, and then calls `on_trial`. It
// stops at an error, a wrong pose or an interruption, and what was measured until then stays.
absl::Status RunExperiment(const Experiment& experiment, const Registry& types,
                           const Observer& observer,
                           const std::function<void(const Outcome&)>& on_trial, Report& report);

}  // namespace sinew::load

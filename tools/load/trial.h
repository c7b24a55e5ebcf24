// One run of a workload against a server: it creates the scenes, ticks them, and deletes them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "sinew/client/client.h"
#include "tools/load/pose_check.h"
#include "tools/load/server_usage.h"
#include "tools/load/trial_stats.h"
#include "tools/load/workload/script.h"

namespace sinew::load {

struct TrialOptions {
  std::string server;
  ClientOptions client;  // `timeout_seconds` takes the place of its timeouts.
  std::string metrics;   // Empty: the server's own times are not read.
  uint64_t scenes = 1;
  double rate = 60;
  double seconds = 10;
  double warm_up_seconds = 0.5;
  uint64_t connections = 0;  // No more than one for each scene. 0: as many as RemoteScenes take.
  uint64_t drivers = 1;
  double timeout_seconds = 10;
};

enum class StopReason : uint8_t {
  kNotYet,
  kComplete,
  kFellBehind,  // The server answers, but some frames were not worth waiting for.
  kInterrupted,
};

struct Outcome {
  uint64_t characters() const { return scenes * characters_in_scene; }
  double period() const { return 1 / rate; }
  // The 99th percentile is inside the tick.
  bool KeptUp() const;
  // The tester was so late, or so busy, that the latencies say too little about the server.
  bool TesterBound() const;

  uint64_t scenes = 0;
  uint64_t characters_in_scene = 0;
  double rate = 0;
  double seconds = 0;  // Over which timed ticks were due.
  StopReason stop_reason = StopReason::kNotYet;
  Counts counts;
  PoseCheck poses;
  std::optional<ServerUsage> server;
};

struct Progress {
  uint64_t characters;
  double seconds_done;
  double seconds;
  const Counts& counts;
};

// Both are called on the thread that runs the trial, several times a second.
struct Observer {
  std::function<bool()> interrupted = [] { return false; };
  std::function<void(const Progress&)> show;  // May be empty.
};

inline absl::Status Interrupted() { return absl::CancelledError("cancelled: stopped by a signal"); }

absl::StatusOr<Client> ConnectFor(const TrialOptions& options);

absl::StatusOr<Outcome> RunTrial(const Workload& workload, const TrialOptions& options,
                                 const Registry& types, const Observer& observer);

}  // namespace sinew::load

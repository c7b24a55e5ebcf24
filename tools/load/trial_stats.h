// When ticks are due, and what became of them.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "absl/status/status.h"
#include "tools/load/histogram.h"
#include "tools/load/pose_check.h"

namespace sinew::load {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Fixed before the first tick, whatever the server does. Scenes take turns, evenly spaced. Ticks
// count from 1, since tick 0 is sent beforehand.
struct Schedule {
  Clock::time_point Due(size_t scene, uint64_t tick) const;

  Clock::time_point start;
  Seconds period{};
  size_t scenes = 1;
  uint64_t first_timed = 1;  // Those before it warm up.
  uint64_t last = 1;
};

// Of the timed ticks.
struct Counts {
  Histogram latency;    // From when a tick was due to when its frame had arrived.
  Histogram lateness;   // From when it was due to when the tester got round to it.
  uint64_t missed = 0;  // Their frames came after the next tick was due, or never.
  uint64_t unanswered = 0;
  uint64_t sent_bytes = 0;
  uint64_t received_bytes = 0;
  double busiest_thread = 0;  // The share of its time that one of the tester's was running.
};

// Any thread may use it.
class TrialStats {
 public:
  struct Backlog {
    uint64_t fewest_frames = 0;    // That any scene has had.
    Clock::time_point oldest_due;  // Of the ticks that have no frame yet.
    Clock::time_point last_frame;
    absl::Status failure;
  };

  // It keeps some frames of the ticks up to `last_kept`, for the check of the poses.
  TrialStats(const Schedule& schedule, uint64_t last_kept);

  // Moves the schedule's start, and returns the schedule. No timed tick may have been sent.
  Schedule StartAt(Clock::time_point start);
  void Sent(size_t scene, uint64_t tick, size_t bytes, Clock::time_point when);
  void Received(size_t scene, const grpc::ByteBuffer& frame, Clock::time_point when);
  void ThreadEnded(double busy_share);
  // The first reason stands.
  void Fail(const absl::Status& reason);
  // A tick that is overdue counts as missed, with the latency that it has so far.
  void GiveUp(Clock::time_point when);

  Backlog backlog() const;
  Counts counts() const;
  KeptFrames kept() const;

 private:
  void KeepSome(size_t scene, uint64_t tick, const grpc::ByteBuffer& frame);

  const uint64_t last_kept_;
  mutable std::mutex mutex_;
  Schedule schedule_;
  std::vector<uint64_t> frames_;  // How many each scene has had, which is the tick that it awaits.
  Clock::time_point last_frame_ = Clock::now();
  absl::Status failure_;
  Counts counts_;
  KeptFrames kept_;
  size_t kept_bytes_ = 0;
};

}  // namespace sinew::load

// What the server counts.
#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <chrono>
#include <map>
#include <string>
#include <string_view>

#include "sinew/v1/frame.pb.h"
#include "solvers/scene/scene.h"

namespace sinew {

using SteadyClock = std::chrono::steady_clock;

// Every series exists from the start, and no label comes from a user. Any thread may update them.
class Metrics {
 private:
  prometheus::Registry registry_;
  std::map<std::string_view, prometheus::Counter*> problems_;
  std::map<size_t, prometheus::Counter*> violations_;  // By Violation.Rule.

 public:
  Metrics();

  // A repeated tick counts for nothing.
  void CountTick(const TickStats& stats, const v1::Frame& frame);
  // In Prometheus's text format.
  std::string ToText() const;

  prometheus::Counter& ticks;
  prometheus::Counter& characters_solved;
  prometheus::Counter& sets_skipped;
  prometheus::Counter& received_bytes;
  prometheus::Counter& sent_bytes;
  prometheus::Gauge& scenes;
  prometheus::Gauge& sessions;
  prometheus::Gauge& streams;
  prometheus::Gauge& calls;
  prometheus::Histogram& queue_seconds;
  prometheus::Histogram& decode_seconds;
  prometheus::Histogram& solve_seconds;
  prometheus::Histogram& encode_seconds;
};

// Times steps that follow one another.
class Stopwatch {
 public:
  // Seconds since it was made, or since the last lap.
  double Lap();

 private:
  SteadyClock::time_point lap_start_ = SteadyClock::now();
};

}  // namespace sinew

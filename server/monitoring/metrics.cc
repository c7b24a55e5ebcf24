#include "server/monitoring/metrics.h"

#include <prometheus/text_serializer.h>

#include <chrono>
#include <ctime>
#include <vector>

#include "absl/strings/ascii.h"
#include "server/monitoring/log.h"
#include "server/process/machine.h"
#include "server/process/options.h"
#include "server/scheduling/clock.h"
#include "sinew/engine/version.h"
#include "solvers/base/problem_code.h"
#include "solvers/math/simd.h"

namespace sinew {
namespace {

prometheus::Counter& AddCounter(prometheus::Registry& registry, const char* name,
                                const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry).Add({});
}

prometheus::Gauge& AddGauge(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add({});
}

prometheus::Histogram& AddTimer(prometheus::Registry& registry, const char* name,
                                const char* help) {
  const prometheus::Histogram::BucketBoundaries seconds = {1e-5, 2.5e-5, 5e-5, 1e-4, 2.5e-4, 5e-4,
                                                           1e-3, 2e-3,   4e-3, 8e-3, 0.016,  0.033,
                                                           0.1,  0.25,   1,    10};
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry).Add({}, seconds);
}

prometheus::Family<prometheus::Counter>& AddCounters(prometheus::Registry& registry,
                                                     const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

// What never changes.
void AddConstants(prometheus::Registry& registry, const ServerOptions& options) {
  const auto family = [&](const char* name, const char* help) -> auto& {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
  };
  family("sinew_build_info", "Always 1.")
      .Add({{"version", std::string(Version())}, {"simd", std::string(SimdTarget())}})
      .Set(1);
  auto& limits = family("sinew_limit", "The value of each of the server's own limits.");
  for (const NamedServerLimit& limit : kNamedServerLimits) {
    limits.Add({{"limit", std::string(limit.name)}})
        .Set(static_cast<double>(options.limits.*limit.value));
  }
  AddGauge(registry, "process_start_time_seconds", "When the server started, in Unix time.")
      .Set(static_cast<double>(std::time(nullptr)));
}

// What is read at each scrape, under the names that Prometheus's other client libraries give it.
void AppendReadings(std::vector<prometheus::MetricFamily>& families) {
  const auto add = [&](prometheus::MetricType type, const char* name, auto value,
                       const char* help) {
    prometheus::ClientMetric reading;
    reading.counter.value = reading.gauge.value = static_cast<double>(value);
    families.push_back({name, help, type, {reading}});
  };
  using enum prometheus::MetricType;
  const ProcessUsage usage = MeasureProcess();
  add(Counter, "process_cpu_seconds_total",
      std::chrono::duration<double>(ServerClock::Real().ProcessCpuTime()).count(),
      "CPU time of the whole process, in user and kernel mode.");
  add(Gauge, "process_resident_memory_bytes", usage.resident_bytes, "Memory in use.");
  add(Gauge, "process_virtual_memory_bytes", usage.virtual_bytes, "Address space in use.");
  add(Gauge, "process_open_fds", usage.open_files, "Open files and sockets.");
  add(Gauge, "process_max_fds", usage.most_files, "The most that may be open.");
  add(Counter, "sinew_logs_suppressed_total", SuppressedLogLines(),
      "Lines left out of the log because their event came too often.");
}

}  // namespace

Metrics::Metrics(const ServerOptions& options)
    : ticks(AddCounter(registry_, "sinew_ticks_total", "Ticks applied.")),
      characters_solved(AddCounter(registry_, "sinew_characters_solved_total",
                                   "Sessions solved, summed over ticks.")),
      sets_skipped(AddCounter(registry_, "sinew_sets_skipped_total",
                              "IK sets whose applied weight was 0, for each session and tick.")),
      received_bytes(AddCounter(registry_, "sinew_received_bytes_total", "Bytes of requests.")),
      sent_bytes(AddCounter(registry_, "sinew_sent_bytes_total", "Bytes of answers.")),
      scenes_expired(
          AddCounter(registry_, "sinew_scenes_expired_total", "Scenes whose lease ran out.")),
      streams_stalled(AddCounter(registry_, "sinew_streams_stalled_total",
                                 "Streams cancelled because their client stopped reading.")),
      reload_failures(AddCounter(registry_, "sinew_reload_failures_total",
                                 "Changes to the TLS or token files that were refused.")),
      scenes_stored(
          AddCounter(registry_, "sinew_scenes_stored_total", "Scenes left in the store.")),
      scenes_taken_up(
          AddCounter(registry_, "sinew_scenes_taken_up_total", "Scenes taken from the store.")),
      scenes_lost(
          AddCounter(registry_, "sinew_scenes_lost_total",
                     "Scenes that a drain could not store, or that the store had damaged.")),
      store_up(AddGauge(registry_, "sinew_store_up",
                        "1 if the store can be written, 0 if not, and -1 if it is turned off.")),
      ready(AddGauge(registry_, "sinew_ready", "1 until the server drains.")),
      tick_load(AddGauge(registry_, "sinew_tick_load",
                         "The share of the threads that live scenes take. 1 is all.")),
      memory_bytes(AddGauge(registry_, "sinew_memory_bytes",
                            "Scenes and messages, as counted against the limit memory_bytes.")),
      certificate_expiry(AddGauge(registry_, "sinew_tls_certificate_expiry_timestamp_seconds",
                                  "When the certificate expires, in Unix time. 0 without TLS.")),
      scenes(AddGauge(registry_, "sinew_scenes", "Live scenes.")),
      sessions(AddGauge(registry_, "sinew_sessions", "Sessions in live scenes.")),
      streams(AddGauge(registry_, "sinew_streams", "Open tick streams.")),
      watches(AddGauge(registry_, "sinew_watches", "Open watches.")),
      calls(AddGauge(registry_, "sinew_calls", "Other open calls.")),
      web_calls(AddGauge(registry_, "sinew_web_calls", "Open calls and watches on the web port.")),
      web_connections(AddGauge(registry_, "sinew_web_connections", "Connections to the web port.")),
      queue_seconds(AddTimer(registry_, "sinew_queue_seconds",
                             "Time that a tick waited for a thread and for its scene.")),
      decode_seconds(AddTimer(registry_, "sinew_decode_seconds", "Time to parse a tick.")),
      solve_seconds(AddTimer(registry_, "sinew_solve_seconds", "Time to apply and solve a tick.")),
      encode_seconds(AddTimer(registry_, "sinew_encode_seconds", "Time to serialise a frame.")) {
  AddConstants(registry_, options);
  auto& problems = AddCounters(registry_, "sinew_problems_total", "Problems listed in frames.");
  for (const ProblemCode& known : code::kAll) {
    problems_[known.name] = &problems.Add({{"code", std::string(known.name)}});
  }
  auto& refusals = AddCounters(registry_, "sinew_refusals_total", "Calls that met a limit.");
  for (const NamedServerLimit& limit : kNamedServerLimits) {
    refusals_[limit.name] = &refusals.Add({{"limit", std::string(limit.name)}});
  }
  auto& denials =
      AddCounters(registry_, "sinew_access_denied_total", "Calls that were not let in.");
  for (const char* reason :
       {"unauthenticated", "read-only", "misrouted", "unlisted-host", "unlisted-origin"}) {
    denials_[reason] = &denials.Add({{"reason", reason}});
  }
  auto& failures =
      AddCounters(registry_, "sinew_store_failures_total", "Calls to the store that failed.");
  for (const char* reason : {"down", "slow", "full"})
    store_failures_[reason] = &failures.Add({{"reason", reason}});
  auto& violations = AddCounters(registry_, "sinew_violations_total", "What pose guards found.");
  for (size_t rule = v1::Violation::STRETCH; rule <= v1::Violation::Rule_MAX; ++rule) {
    const std::string& name = v1::Violation::Rule_Name(static_cast<v1::Violation::Rule>(rule));
    violations_[rule] = &violations.Add({{"rule", absl::AsciiStrToLower(name)}});
  }
}

void Metrics::CountTick(const TickStats& stats, const v1::Frame& frame) {
  if (stats.repeated) return;
  ticks.Increment();
  characters_solved.Increment(static_cast<double>(stats.characters_solved));
  sets_skipped.Increment(static_cast<double>(stats.sets_skipped));
  for (const auto& [rule, series] : violations_) {
    if (stats.violations[rule] > 0) series->Increment(static_cast<double>(stats.violations[rule]));
  }
  for (const v1::Problem& problem : frame.problems()) {
    const auto series = problems_.find(problem.code());
    if (series != problems_.end()) series->second->Increment();
  }
}

std::string Metrics::ToText() const {
  std::vector<prometheus::MetricFamily> families = registry_.Collect();
  AppendReadings(families);
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace sinew

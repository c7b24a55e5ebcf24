#include "server/metrics.h"

#include <prometheus/text_serializer.h>

#include <ctime>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "solvers/core/problem_code.h"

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

// Under the name that Prometheus's other client libraries give it.
prometheus::MetricFamily ProcessCpu() {
  prometheus::ClientMetric used;
  used.counter.value = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  return {"process_cpu_seconds_total",
          "CPU time of the whole process, in user and kernel mode.",
          prometheus::MetricType::Counter,
          {used}};
}

}  // namespace

Metrics::Metrics()
    : ticks(AddCounter(registry_, "sinew_ticks_total", "Ticks applied.")),
      characters_solved(AddCounter(registry_, "sinew_characters_solved_total",
                                   "Sessions solved, summed over ticks.")),
      sets_skipped(AddCounter(registry_, "sinew_sets_skipped_total",
                              "IK sets whose applied weight was 0, for each session and tick.")),
      received_bytes(AddCounter(registry_, "sinew_received_bytes_total", "Bytes of requests.")),
      sent_bytes(AddCounter(registry_, "sinew_sent_bytes_total", "Bytes of answers.")),
      scenes(AddGauge(registry_, "sinew_scenes", "Live scenes.")),
      sessions(AddGauge(registry_, "sinew_sessions", "Sessions in live scenes.")),
      streams(AddGauge(registry_, "sinew_streams", "Open tick streams.")),
      calls(AddGauge(registry_, "sinew_calls", "Open calls, other than streams.")),
      queue_seconds(AddTimer(registry_, "sinew_queue_seconds",
                             "Time that a tick waited for a thread and for its scene.")),
      decode_seconds(AddTimer(registry_, "sinew_decode_seconds", "Time to parse a tick.")),
      solve_seconds(AddTimer(registry_, "sinew_solve_seconds", "Time to apply and solve a tick.")),
      encode_seconds(AddTimer(registry_, "sinew_encode_seconds", "Time to serialise a frame.")) {
  auto& family = prometheus::BuildCounter()
                     .Name("sinew_problems_total")
                     .Help("Problems listed in frames.")
                     .Register(registry_);
  for (const ProblemCode& known : code::kAll) {
    problems_[known.name] = &family.Add({{"code", std::string(known.name)}});
  }
  auto& violations = prometheus::BuildCounter()
                         .Name("sinew_violations_total")
                         .Help("What pose guards found.")
                         .Register(registry_);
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
  families.push_back(ProcessCpu());
  return prometheus::TextSerializer().Serialize(families);
}

double Stopwatch::Lap() {
  const SteadyClock::time_point now = SteadyClock::now();
  return std::chrono::duration<double>(now - std::exchange(lap_start_, now)).count();
}

}  // namespace sinew

// sinew-bench: `--summary` prints the headline ratios as one JSON object. Without it, this is a
// Google Benchmark program that times each piece of work.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"
#include "solvers/math/simd.h"
#include "tests/benchmarks/work.h"

namespace sinew::bench {
namespace {

// Median nanoseconds for each character. The works take turns, so that a noisy machine slows all of
// them alike; each is run once untimed first, so that it starts with its own data in cache.
std::map<std::string, double> MedianTimes(const Works& works) {
  constexpr int kRounds = 301;
  std::map<std::string, std::vector<double>> samples;
  for (int round = 0; round < kRounds; ++round) {
    for (const auto& [name, work] : works) {
      work();
      const auto start = std::chrono::steady_clock::now();
      work();
      const std::chrono::duration<double, std::nano> time =
          std::chrono::steady_clock::now() - start;
      samples[name].push_back(time.count() / kCharacters);
    }
  }
  std::map<std::string, double> medians;
  for (auto& [name, times] : samples) {
    std::ranges::sort(times);
    medians[name] = times[kRounds / 2];
  }
  return medians;
}

void PrintSummary(const Works& works) {
  const std::map<std::string, double> ns = MedianTimes(works);
  const double bare_tick = ns.at("tick/no_set");
  const std::pair<const char*, double> ratios[] = {
      {"limb_vs_scalar", ns.at("limb/scalar") / ns.at("limb/lanes")},
      {"gated_vs_on", (ns.at("tick/set_off") - bare_tick) / (ns.at("tick/set_on") - bare_tick)},
      {"arm_200_vs_20_bones", ns.at("tick/arm_in_200_bones") / ns.at("tick/arm_in_20_bones")},
  };
  std::cout << "{";
  for (const auto& [key, ratio] : ratios)
    std::cout << absl::StrFormat(R"("%s": %.3f, )", key, ratio);
  std::cout << R"("simd": ")" << SimdTarget() << R"(", "ns_per_character": {)";
  const char* separator = "";
  for (const auto& [name, time] : ns) {
    std::cout << absl::StrFormat(R"(%s"%s": %.1f)", std::exchange(separator, ", "), name, time);
  }
  std::cout << "}}\n";
}

int Run(int argc, char** argv) {
  if (const absl::Status status = UseSimdTargetFromEnvironment(); !status.ok()) {
    throw std::runtime_error(std::string(status.message()));
  }
  const bool summary = argc == 2 && argv[1] == std::string_view("--summary");
  if (!summary) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  }
  Works works;
  AddLimbWorks(works);
  AddSceneWorks(works);
  if (summary) {
    PrintSummary(works);
    return 0;
  }
  for (const auto& entry : works) {
    benchmark::RegisterBenchmark(entry.first.c_str(), [&entry](benchmark::State& state) {
      while (state.KeepRunningBatch(kCharacters)) entry.second();
    });
  }
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}

}  // namespace
}  // namespace sinew::bench

int main(int argc, char** argv) {
  try {
    return sinew::bench::Run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "sinew-bench: " << error.what() << "\n";
    return 1;
  }
}

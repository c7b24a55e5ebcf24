// sinew-bench [--summary] [--characters=N] [--poses=N] [SUITE...]
//
// `--summary` prints the headline ratios as one JSON object. Without it, this is a Google Benchmark
// program that times each piece of work.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <span>
#include <stdexcept>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "solvers/math/simd.h"
#include "tests/benchmarks/work.h"

namespace sinew::bench {
namespace {

// They run in this order, so each can read the times of those before it.
constexpr const Suite* kSuites[] = {
    &kLimbSuite,        &kSkippingSuite, &kHumanoidSuite,  &kCrowdSuite,   &kManyClipsSuite,
    &kLibrarySuite,     &kWalkerSuite,   &kWholeBodySuite, &kThreadsSuite, &kUntidySuite,
    &kMemorySuite,      &kScaleSuite,    &kRaySuite,       &kSavingSuite,  &kRobotSuite,
    &kReplicationSuite, &kServiceSuite,  &kMatchesSuite,   &kLatencySuite,
};

constexpr int kMostPoses = 100'000;

struct Request {
  bool summary = false;
  int characters = kCharacters;
  std::optional<int> poses;
  std::vector<const Suite*> suites;
};

const Suite* SuiteCalled(absl::string_view name) {
  std::vector<absl::string_view> names;
  for (const Suite* suite : kSuites) {
    if (suite->name == name) return suite;
    names.emplace_back(suite->name);
  }
  throw std::runtime_error(absl::StrCat(
      "cannot read \"", name,
      "\"; give --summary, --characters=N, --poses=N or some of: ", absl::StrJoin(names, ", ")));
}

Request ReadRequest(std::span<char*> arguments) {
  Request request;
  for (absl::string_view argument : arguments) {
    if (argument == "--summary") {
      request.summary = true;
    } else if (absl::ConsumePrefix(&argument, "--poses=")) {
      int& poses = request.poses.emplace();
      if (!absl::SimpleAtoi(argument, &poses) || poses < 1 || poses > kMostPoses) {
        throw std::runtime_error(absl::StrCat("--poses must be from 1 to ", kMostPoses));
      }
    } else if (!absl::ConsumePrefix(&argument, "--characters=")) {
      request.suites.push_back(SuiteCalled(argument));
    } else if (!absl::SimpleAtoi(argument, &request.characters) || request.characters < 16 ||
               request.characters > kCharacters) {
      throw std::runtime_error(absl::StrCat("--characters must be from 16 to ", kCharacters));
    }
  }
  if (request.suites.empty()) request.suites.assign(std::begin(kSuites), std::end(kSuites));
  return request;
}

// Records each work's median. They take turns, so that a noisy machine slows all of them alike.
// Each is run once untimed first, so that it starts with its own data in cache.
void TimeInTurns(const Suite& suite, Summary& summary) {
  const Works works = suite.works(summary.characters);
  std::map<std::string, std::vector<double>> samples;
  const double end = Seconds(Clock::kWall) + suite.seconds * summary.characters / kCharacters;
  for (int round = 0; !works.empty() && (round < 3 || Seconds(Clock::kWall) < end); ++round) {
    for (const auto& [name, work] : works) {
      work.pass();
      const double start = Seconds(suite.clock);
      work.pass();
      samples[name].push_back(1e9 * (Seconds(suite.clock) - start) / work.characters);
    }
  }
  for (auto& [name, times] : samples) {
    std::ranges::sort(times);
    summary.ns[name] = times[times.size() / 2];
  }
}

void PrintSummary(const Request& request) {
  Summary summary = {.characters = request.characters,
                     .poses = request.poses.value_or(std::max(request.characters / 32, 1))};
  for (const Suite* suite : request.suites) {
    if (suite->works != nullptr) TimeInTurns(*suite, summary);
    suite->conclude(summary);
  }
  std::cout << "{";
  for (const auto& [key, figure] : summary.figures) {
    std::cout << absl::StrFormat(
        R"("%s": %s, )", key,
        figure && std::isfinite(*figure) ? absl::StrFormat("%.3f", *figure) : "null");
  }
  std::cout << absl::StrFormat(R"("characters": %d, "simd": "%s", "ns_per_character": {)",
                               summary.characters, std::string(SimdTarget()));
  const char* separator = "";
  for (const auto& [name, time] : summary.ns) {
    std::cout << absl::StrFormat(R"(%s"%s": %.1f)", std::exchange(separator, ", "), name, time);
  }
  std::cout << "}}\n";
}

void RunGoogleBenchmark(const Request& request) {
  Works works;
  for (const Suite* suite : request.suites) {
    if (suite->works != nullptr) works.merge(suite->works(request.characters));
  }
  for (const auto& entry : works) {
    const Work& work = entry.second;
    benchmark::RegisterBenchmark(entry.first.c_str(), [&work](benchmark::State& state) {
      while (state.KeepRunningBatch(std::llround(work.characters))) work.pass();
    });
  }
  benchmark::RunSpecifiedBenchmarks();
}

void Run(int argc, char** argv) {
  if (const absl::Status status = UseSimdTargetFromEnvironment(); !status.ok()) {
    throw std::runtime_error(std::string(status.message()));
  }
  benchmark::Initialize(&argc, argv);
  const Request request = ReadRequest(std::span(argv, argc).subspan(1));
  (request.summary ? PrintSummary : RunGoogleBenchmark)(request);
}

}  // namespace
}  // namespace sinew::bench

int main(int argc, char** argv) {
  try {
    sinew::bench::Run(argc, argv);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "sinew-bench: " << error.what() << "\n";
    return 1;
  }
}

// What the benchmarks time, and what they make of the times.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sinew::bench {

// The size that the published figures are for.
inline constexpr int kCharacters = 4096;

struct Work {
  std::function<void()> pass;  // It throws if it finds that its results are wrong.
  double characters = 0;       // What the time of a pass is divided by.
};

using Works = std::map<std::string, Work>;

// What `sinew-bench --summary` prints.
struct Summary {
  // A figure that could not be measured is printed as null.
  void Add(std::string key, std::optional<double> figure) {
    figures.emplace_back(std::move(key), figure);
  }
  // The time of one work over that of another, if there were both.
  void AddRatio(std::string key, const std::string& over, const std::string& under) {
    Add(std::move(key), ns.contains(over) && ns.contains(under)
                            ? std::optional(ns.at(over) / ns.at(under))
                            : std::nullopt);
  }

  int characters = kCharacters;
  int poses = 0;                     // For each robot arm.
  std::map<std::string, double> ns;  // For each character, of every work that has been timed.
  std::vector<std::pair<std::string, std::optional<double>>> figures;
};

// The thread's own CPU time is blind to other programs, but also to other threads.
enum class Clock : uint8_t { kThread, kWall };

double Seconds(Clock clock);
std::string ProgramBesideThis(const char* name);

// Works that are timed in turns, and the figures that come of them. main.cc lists the suites. One
// that measures in a way of its own has no `works`, and does so in `conclude`.
struct Suite {
  const char* name = "";
  Works (*works)(int characters) = nullptr;
  void (*conclude)(Summary& summary) = nullptr;
  double seconds = 1;  // For which the works take turns.
  Clock clock = Clock::kThread;
};

extern const Suite kLimbSuite;       // The two-bone kernel, beside Eigen and ozz.
extern const Suite kSkippingSuite;   // What gates and idle bones cost.
extern const Suite kHumanoidSuite;   // Poses in, IK, poses out, beside ozz.
extern const Suite kCrowdSuite;      // Animation and IK, beside ozz.
extern const Suite kManyClipsSuite;  // The same on 39 clips, after churn.
extern const Suite kLibrarySuite;    // And on a real file's.
extern const Suite kWalkerSuite;     // Locomotion on hills, beside ozz's crowd.
extern const Suite kWholeBodySuite;  // Five effectors, beside the humanoid.
extern const Suite kThreadsSuite;
extern const Suite kScaleSuite;
extern const Suite kMemorySuite;
extern const Suite kUntidySuite;       // The crowd as real scenes have it.
extern const Suite kRaySuite;          // Rewound rays, and their history.
extern const Suite kSavingSuite;       // Checkpoints and snapshots.
extern const Suite kRobotSuite;        // Full poses of robot arms, beside KDL.
extern const Suite kReplicationSuite;  // The bytes that poses take to reach a player.
extern const Suite kServiceSuite;      // All of a real server's CPU time, beside ozz.
extern const Suite kMatchesSuite;      // The same for many small scenes, beside a bare echo.
extern const Suite kLatencySuite;      // A small tick's round trip, beside a bare echo.

}  // namespace sinew::bench

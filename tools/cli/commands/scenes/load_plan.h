// From the flags of `sinew load` to what it will run.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/client/access_flags.h"
#include "tools/load/experiment.h"

namespace sinew::cli {

inline constexpr double kLeastLoadRate = 0.1;
inline constexpr double kMostLoadRate = 1000;
inline constexpr double kMostLoadSeconds = 3600;

// A flag that was not given is empty or 0.
struct LoadFlags {
  std::string file;
  std::string rig;
  std::string preset;
  uint64_t scenes = 0;
  uint64_t characters = 0;
  double rate = 0;
  double seconds = 0;
  std::string motion;
  std::string bones;
  std::string rotations;
  bool ground = false;
  std::vector<uint64_t> sweep;
  bool find_capacity = false;
  std::string vary;
  uint64_t max_characters = load::Experiment().max_characters;
  std::string plot;
  bool json = false;
  AccessFlags access;
  load::TrialOptions trial;  // Less its scenes, rate and seconds.
};

struct LoadPlan {
  std::string description;
  load::Experiment experiment;
};

// It reads the file, and prints the importers' warnings.
absl::StatusOr<LoadPlan> PlanLoad(const LoadFlags& flags, const Registry& types);

}  // namespace sinew::cli

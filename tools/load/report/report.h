// What a load test found, for people and for programs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sinew/v1/service.pb.h"
#include "tools/load/trial.h"

namespace sinew::load {

struct Report {
  struct Capacity {
    uint64_t characters = 0;
    bool at_limit = false;  // No higher load could be tried.
  };

  std::string workload;  // In words.
  v1::GetServerInfoResponse server;
  std::vector<Outcome> trials;
  std::optional<Capacity> capacity;
};

// What a reader must know before trusting `outcome`, one sentence each.
std::vector<std::string> Caveats(const Outcome& outcome);

// The parts of the text each end with a newline.
std::string Heading(const Report& report);
// Everything about one trial.
std::string Details(const Outcome& outcome);
// For a series, one row for each trial.
std::string TableHeader();
std::string TableRow(const Outcome& outcome);
std::string Conclusion(const Report& report);

std::string ProgressLine(const Progress& progress);

std::string ToJsonText(const Report& report);

}  // namespace sinew::load

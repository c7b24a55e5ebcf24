// process/ is sinewd as a program. flags.cc reads the command line and the environment into
// ServerOptions, machine.cc asks Linux for the defaults, and server_main.cc handles signals. One
// table of limits, here, drives their flags, their checks, their metrics and their refusals.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "sinew/server/options.h"

namespace sinew {

using ServerLimit = uint64_t ServerLimits::*;

struct NamedServerLimit {
  std::string_view name;
  ServerLimit value;
  uint64_t most;
  std::string_view meaning;
};

inline constexpr int kMaxServerThreads = 1024;

inline constexpr auto kNamedServerLimits = std::to_array<NamedServerLimit>({
    {"message_bytes", &ServerLimits::message_bytes, INT32_MAX, "One request on the wire"},
    {"parsed_bytes", &ServerLimits::parsed_bytes, uint64_t{1} << 40, "One request in memory"},
    {"memory_bytes", &ServerLimits::memory_bytes, uint64_t{1} << 48, "All scenes and messages"},
    {"load_percent", &ServerLimits::load_percent, 100'000, "Tick load at which scenes are refused"},
    {"scenes", &ServerLimits::scenes, UINT32_MAX, "Live scenes"},
    {"streams", &ServerLimits::streams, UINT32_MAX, "Open streams"},
    {"watches", &ServerLimits::watches, 65'536, "Open watches"},
    {"calls", &ServerLimits::calls, UINT32_MAX, "Other open calls"},
    {"web_calls", &ServerLimits::web_calls, 65'536, "Open calls and watches on the web port"},
    {"lease_seconds", &ServerLimits::lease_seconds, 1'000'000'000, "The lease of one scene"},
    {"watched_sessions", &ServerLimits::watched_sessions, UINT32_MAX, "The sessions of one watch"},
    {"ticks_in_flight", &ServerLimits::ticks_in_flight, 65'536, "One stream's unanswered ticks"},
    {"solve_ticks", &ServerLimits::solve_ticks, UINT32_MAX, "The ticks of one Solve"},
    {"solve_characters", &ServerLimits::solve_characters, uint64_t{1} << 48,
     "The sessions of one Solve, summed over its ticks"},
    {"solve_response_bytes", &ServerLimits::solve_response_bytes, INT32_MAX,
     "The answer of one Solve"},
    {"store_bytes", &ServerLimits::store_bytes, uint64_t{1} << 48,
     "All scenes in a store's folder"},
});

// Gives an exit code if the program is to end: after help, the version or an error.
std::optional<int> ReadFlags(int argc, const char* const* argv, ServerOptions& options);
// Names the flag of the first number that is out of range.
absl::Status CheckOptions(const ServerOptions& options);

}  // namespace sinew

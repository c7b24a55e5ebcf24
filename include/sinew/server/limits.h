// How much a server accepts, beyond what the engine does.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "server/process/machine.h"

namespace sinew {

// kNamedServerLimits says what each counts.
struct ServerLimits {
  uint64_t message_bytes = uint64_t{256} << 20;
  uint64_t parsed_bytes = uint64_t{1} << 30;

  uint64_t memory_bytes = UsableMemory() / 4 * 3;
  uint64_t load_percent = 90;
  uint64_t scenes = 10'000;
  uint64_t streams = 10'000;
  uint64_t watches = 64;
  uint64_t calls = 4096;

  uint64_t lease_seconds = 86'400;
  uint64_t watched_sessions = 4096;
  uint64_t ticks_in_flight = 4;

  uint64_t solve_ticks = 100'000;
  uint64_t solve_characters = 20'000'000;
  uint64_t solve_response_bytes = uint64_t{256} << 20;
};

using ServerLimit = uint64_t ServerLimits::*;

struct NamedServerLimit {
  std::string_view name;
  ServerLimit value;
  uint64_t most;
  std::string_view meaning;
};

inline constexpr auto kNamedServerLimits = std::to_array<NamedServerLimit>({
    {"message_bytes", &ServerLimits::message_bytes, INT32_MAX, "One request on the wire"},
    {"parsed_bytes", &ServerLimits::parsed_bytes, uint64_t{1} << 40, "One request in memory"},
    {"memory_bytes", &ServerLimits::memory_bytes, uint64_t{1} << 48, "All scenes and messages"},
    {"load_percent", &ServerLimits::load_percent, 100'000, "Tick load at which scenes are refused"},
    {"scenes", &ServerLimits::scenes, UINT32_MAX, "Live scenes"},
    {"streams", &ServerLimits::streams, UINT32_MAX, "Open streams"},
    {"watches", &ServerLimits::watches, 65'536, "Open watches"},
    {"calls", &ServerLimits::calls, UINT32_MAX, "Other open calls"},
    {"lease_seconds", &ServerLimits::lease_seconds, 1'000'000'000, "The lease of one scene"},
    {"watched_sessions", &ServerLimits::watched_sessions, UINT32_MAX, "The sessions of one watch"},
    {"ticks_in_flight", &ServerLimits::ticks_in_flight, 65'536, "One stream's unanswered ticks"},
    {"solve_ticks", &ServerLimits::solve_ticks, UINT32_MAX, "The ticks of one Solve"},
    {"solve_characters", &ServerLimits::solve_characters, uint64_t{1} << 48,
     "The sessions of one Solve, summed over its ticks"},
    {"solve_response_bytes", &ServerLimits::solve_response_bytes, INT32_MAX,
     "The answer of one Solve"},
});

}  // namespace sinew

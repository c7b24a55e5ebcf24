// How a server is set up, and how much it accepts.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <thread>

#include "solvers/core/limits.h"
#include "solvers/rig/types.h"

namespace sinew {

struct ServerLimits {
  // For one request.
  uint64_t message_bytes = uint64_t{256} << 20;
  uint64_t parsed_bytes = uint64_t{1} << 30;  // An estimate of its size in memory.

  // At once, on the whole server.
  uint64_t scenes = 10'000;
  uint64_t streams = 10'000;
  uint64_t watches = 64;
  uint64_t calls = 4096;  // Other than streams and watches.

  // For one Watch.
  uint64_t watched_sessions = 4096;

  // On one stream, read and not yet answered. At the limit the server stops reading.
  uint64_t ticks_in_flight = 4;

  // For one Solve.
  uint64_t solve_ticks = 100'000;
  uint64_t solve_characters = 20'000'000;  // Its sessions, summed over its ticks.
  uint64_t solve_response_bytes = uint64_t{256} << 20;
};

struct NamedServerLimit {
  std::string_view name;
  uint64_t ServerLimits::* value;
};

inline constexpr auto kNamedServerLimits = std::to_array<NamedServerLimit>({
    {"message_bytes", &ServerLimits::message_bytes},
    {"parsed_bytes", &ServerLimits::parsed_bytes},
    {"scenes", &ServerLimits::scenes},
    {"streams", &ServerLimits::streams},
    {"watches", &ServerLimits::watches},
    {"watched_sessions", &ServerLimits::watched_sessions},
    {"calls", &ServerLimits::calls},
    {"ticks_in_flight", &ServerLimits::ticks_in_flight},
    {"solve_ticks", &ServerLimits::solve_ticks},
    {"solve_characters", &ServerLimits::solve_characters},
    {"solve_response_bytes", &ServerLimits::solve_response_bytes},
});

struct ServerOptions {
  static constexpr int kMaxThreads = 1024;

  std::string listen = "127.0.0.1:50051";  // HOST:PORT or unix:PATH. Port 0 picks one.
  std::string metrics = "127.0.0.1:9464";  // HOST:PORT.
  int threads = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, kMaxThreads);
  const Registry* types = &BuiltInTypes();  // It must outlive the server.
  ServerLimits limits;
  Limits engine_limits;
  // After a tick that took less than this, a scene's next small one is solved by the thread that
  // read it, since to wake another would take about as long. 0: never.
  std::chrono::microseconds quick_tick = std::chrono::microseconds(500);
  // A stream or a watch is cancelled when one of its frames has taken this long to leave.
  std::chrono::milliseconds write_timeout = std::chrono::seconds(30);
  // How long a stopping server lets answers leave before it cancels what is still open.
  std::chrono::milliseconds stop_grace = std::chrono::seconds(1);
};

}  // namespace sinew

#pragma once

#include <chrono>
#include <utility>

namespace sinew {

using SteadyClock = std::chrono::steady_clock;

// Times steps that follow one another.
class Stopwatch {
 public:
  // Seconds since it was made, or since the last lap.
  double Lap() {
    const SteadyClock::time_point now = SteadyClock::now();
    return std::chrono::duration<double>(now - std::exchange(lap_start_, now)).count();
  }

 private:
  SteadyClock::time_point lap_start_ = SteadyClock::now();
};

}  // namespace sinew

#include "tests/benchmarks/work.h"

#include <ctime>
#include <filesystem>

namespace sinew::bench {

double Seconds(Clock clock) {
  timespec now = {};
  clock_gettime(clock == Clock::kWall ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

std::string ProgramBesideThis(const char* name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

}  // namespace sinew::bench

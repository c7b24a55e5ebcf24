// What Linux says about this process and its container.
#pragma once

#include <chrono>
#include <cstdint>

namespace sinew {

// Within the process's affinity and its cgroup's quota. At least 1.
int UsableCores();
// The machine's bytes, or its cgroup's if those are fewer.
uint64_t UsableMemory();

std::chrono::nanoseconds ThreadCpuTime();
std::chrono::nanoseconds ProcessCpuTime();

struct ProcessUsage {
  uint64_t virtual_bytes = 0;
  uint64_t resident_bytes = 0;
  uint64_t open_files = 0;
  uint64_t most_files = 0;
};

ProcessUsage MeasureProcess();

}  // namespace sinew

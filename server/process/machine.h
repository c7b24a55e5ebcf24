// What Linux says about this process. ServerOptions' defaults come from the same source file.
#pragma once

#include <cstdint>

namespace sinew {

struct ProcessUsage {
  uint64_t virtual_bytes = 0;
  uint64_t resident_bytes = 0;
  uint64_t open_files = 0;
  uint64_t most_files = 0;
};

ProcessUsage MeasureProcess();
// That alone, which is quick.
uint64_t ResidentBytes();

}  // namespace sinew

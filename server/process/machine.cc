#include "server/process/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "server/process/options.h"

namespace sinew {
namespace {

namespace fs = std::filesystem;

// The folders whose settings bind this process: its cgroup and all above, in version 2 and in
// version 1's tree for `controller`.
std::vector<fs::path> CgroupFolders(const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    const std::vector<std::string> controllers = absl::StrSplit(fields[1], ',');
    if (!fields[1].empty() && std::ranges::count(controllers, controller) == 0) continue;
    folders.push_back(fs::path("/sys/fs/cgroup") / fields[1]);
    for (const fs::path& step : fs::path(fields[2]).relative_path()) {
      folders.push_back(folders.back() / step);
    }
  }
  return folders;
}

ProcessUsage MeasureMemory() {
  ProcessUsage usage;
  std::ifstream("/proc/self/statm") >> usage.virtual_bytes >> usage.resident_bytes;
  usage.virtual_bytes *= sysconf(_SC_PAGESIZE);
  usage.resident_bytes *= sysconf(_SC_PAGESIZE);
  return usage;
}

}  // namespace

int ServerOptions::DefaultThreads() {
  cpu_set_t allowed;
  int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : sysconf(_SC_NPROCESSORS_ONLN);
  for (const fs::path& folder : CgroupFolders("cpu")) {
    int64_t quota = 0;  // With none, the files say "max" or -1.
    int64_t period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  }
  return static_cast<int>(std::clamp<int64_t>(cores, 1, kMaxServerThreads));
}

uint64_t ServerLimits::DefaultMemoryBytes() {
  uint64_t bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const fs::path& folder : CgroupFolders("memory")) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      if (uint64_t most = 0; std::ifstream(folder / file) >> most) bytes = std::min(bytes, most);
    }
  }
  return bytes / 4 * 3;
}

uint64_t ResidentBytes() { return MeasureMemory().resident_bytes; }

ProcessUsage MeasureProcess() {
  ProcessUsage usage = MeasureMemory();
  std::error_code error;
  for (fs::directory_iterator file("/proc/self/fd", error); file != fs::directory_iterator();
       file.increment(error)) {
    ++usage.open_files;
  }
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) usage.most_files = files.rlim_cur;
  return usage;
}

}  // namespace sinew

#include "server/log.h"

#include <cstdio>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace sinew {

void Log(const std::string& line) {
  const std::string now =
      absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone());
  std::fputs(absl::StrFormat("%s %s\n", now, line).c_str(), stderr);
}

}  // namespace sinew

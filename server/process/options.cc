#include "server/process/options.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "server/transport/status.h"
#include "solvers/base/limits.h"

namespace sinew {

absl::Status CheckOptions(const ServerOptions& options) {
  absl::Status first;
  const auto check = [&](const std::string& flag, auto value, uint64_t least, uint64_t most) {
    if (std::cmp_less(value, least) || std::cmp_greater(value, most)) {
      first.Update(
          BadSetting(flag, absl::StrCat(value), absl::StrCat("give ", least, " to ", most)));
    }
  };
  check("--threads", options.threads, 1, kMaxServerThreads);
  check("--tenant-share-percent", options.tenant_share_percent, 0, 100);
  for (const NamedServerLimit& limit : kNamedServerLimits) {
    check(LimitFlag(limit.name), options.limits.*limit.value, 1, limit.most);
  }
  for (const NamedLimit& limit : kNamedLimits) {
    check(LimitFlag(limit.name), options.engine_limits.*limit.value, 1, limit.most);
  }
  return first;
}

}  // namespace sinew

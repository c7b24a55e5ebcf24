#include "solvers/batch/prefetcher.h"

namespace sinew {

void Prefetcher::Ask(size_t lines) {
  constexpr size_t kLine = sizeof(CacheLine);
  size_t next = next_;
  for (const size_t count = count_; lines > 0 && next < count; ++next) {
    const auto [first, all] = runs_[next];
    const size_t now = std::min(lines, all);
    size_t line = 0;
    for (; line + 4 <= now; line += 4) {
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; ++i) Prefetch(first + (line + i) * kLine);
    }
    for (; line < now; ++line) Prefetch(first + line * kLine);
    lines -= now;
    if (now == all) continue;
    runs_[next] = {first + now * kLine, all - now};
    break;
  }
  next_ = next;
}

}  // namespace sinew

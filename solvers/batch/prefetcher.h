// Fetches the memory that a tick will need next, while it works on something else.
//
// A crowd does not fit in cache, and a batch's lines lie in short runs that the CPU cannot foresee.
// Nor can the CPU have many lines on their way at once, so a list of them is asked for in shares,
// one at each step of the work. No result depends on any of this.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "solvers/batch/columns.h"

namespace sinew {

inline void Prefetch(const void* address) { __builtin_prefetch(address, 0, 2); }

class Prefetcher {
 public:
  // What is past its room would not stay in cache either, and is left out.
  void Add(const void* first, size_t bytes) {
    if (count_ == runs_.size() || bytes == 0) return;
    const size_t lead = reinterpret_cast<uintptr_t>(first) % sizeof(CacheLine);
    const size_t lines = std::min((lead + bytes - 1) / sizeof(CacheLine) + 1, kMostLines - lines_);
    runs_[count_++] = {static_cast<const char*>(first), lines};
    lines_ += lines;
  }

  template <typename T, typename Memory>
  void Add(const CacheLine* batch, Handle<T, Memory> first, size_t count = 1) {
    Add(batch + first.line, count * first.kLines * sizeof(CacheLine));
  }

  // Asks for one share. There are as many as the last list had steps.
  void Step() {
    ++steps_;
    if (next_ < count_) Ask(static_cast<uint32_t>(lines_) / expected_steps_ + 1);
  }

  // Asks for all that is left, and starts a new list.
  void Finish() {
    Ask(lines_);
    if (steps_ > 0) expected_steps_ = steps_;
    count_ = next_ = lines_ = steps_ = 0;
  }

 private:
  static constexpr size_t kMostLines = 4096;

  struct Run {
    const char* at;
    size_t lines;
  };

  void Ask(size_t lines);

  std::array<Run, 512> runs_;
  size_t count_ = 0;
  size_t next_ = 0;
  size_t lines_ = 0;
  uint32_t steps_ = 0;
  uint32_t expected_steps_ = 1;
};

}  // namespace sinew

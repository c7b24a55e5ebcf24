#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace sinew::load {

// Any number of durations in fixed memory. From a microsecond to an hour, a quantile is at most
// 0.5% too high, and never too low.
class Histogram {
 public:
  void Add(double seconds);

  // The least duration that `fraction` of them do not exceed, or 0 if there are none.
  double Quantile(double fraction) const;
  uint64_t count() const { return count_; }

 private:
  static constexpr size_t kBuckets = 4500;

  std::array<uint64_t, kBuckets> counts_{};
  uint64_t count_ = 0;
  double longest_ = 0;
};

}  // namespace sinew::load

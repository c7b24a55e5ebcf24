#include "tools/load/histogram.h"

#include <algorithm>
#include <cmath>

namespace sinew::load {
namespace {

// Bucket i reaches up to kShortest * kGrowth^i.
constexpr double kShortest = 1e-6;
constexpr double kGrowth = 1.005;

}  // namespace

void Histogram::Add(double seconds) {
  const double bucket = std::ceil(std::log(std::max(seconds / kShortest, 1.0)) / std::log(kGrowth));
  ++counts_[static_cast<size_t>(std::min<double>(bucket, kBuckets - 1))];
  ++count_;
  longest_ = std::max(longest_, seconds);
}

double Histogram::Quantile(double fraction) const {
  const double rank = fraction * static_cast<double>(count_);
  uint64_t seen = 0;
  for (size_t i = 0; i + 1 < kBuckets; ++i) {
    seen += counts_[i];
    if (seen > 0 && static_cast<double>(seen) >= rank) {
      return std::min(kShortest * std::pow(kGrowth, i), longest_);
    }
  }
  return longest_;
}

}  // namespace sinew::load

// The times of keys. Tracks with the same times share one timeline, so that it is searched once.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

namespace sinew {

// Where a moment falls among some keys.
struct KeySpan {
  uint32_t from;  // Two indices into a track's values.
  uint32_t to;
  float fraction;
  float cubic_seconds;  // The span's length if it is on a spline, and otherwise 0.
};

class Timeline {
 public:
  enum class Kind : uint8_t { kLinear, kStep, kCubic };

  // There is at least one time, and none is below the one before.
  explicit Timeline(std::vector<float> times = {0}, Kind kind = Kind::kLinear)
      : times_(std::move(times)), kind_(kind), keys_per_second_(EvenRate()) {}

  const std::vector<float>& times() const { return times_; }
  Kind kind() const { return kind_; }

  [[gnu::always_inline]] KeySpan Seek(float seconds) const {
    const size_t key = keys_per_second_ > 0 ? Reckon(seconds) : Search(seconds);
    const auto from = static_cast<uint32_t>(kind_ == Kind::kCubic ? 3 * key + 1 : key);
    if (kind_ == Kind::kStep || key + 1 == times_.size() || seconds <= times_[key])
      return {from, from};
    const float length = times_[key + 1] - times_[key];
    const float fraction = (seconds - times_[key]) / length;
    return kind_ == Kind::kCubic ? KeySpan{from, from + 3, fraction, length}
                                 : KeySpan{from, from + 1, fraction};
  }

 private:
  // Both give the last key that is not after `seconds`. Characters are at unrelated times, so a
  // branch in either would be mispredicted.
  size_t Search(float seconds) const {
    size_t key = 0;
    for (size_t left = times_.size(); left > 1; left -= left / 2) {
      key += times_[key + left / 2] <= seconds ? left / 2 : 0;
    }
    return key;
  }

  size_t Reckon(float seconds) const {
    const float steps = (seconds - times_.front()) * keys_per_second_;
    const auto last = static_cast<float>(times_.size() - 1);
    const auto nearest = static_cast<uint32_t>(std::min(last, std::max(1.0F, steps + 0.5F)));
    return nearest - (times_[nearest] > seconds ? 1 : 0);
  }

  // 0 unless every key is within a quarter of a step of where an even rate would put it.
  float EvenRate() const {
    constexpr size_t kMostKeys = 1 << 20;  // Within which a float counts quarters.
    const float length = times_.back() - times_.front();
    if (length < 1e-6F || times_.size() > kMostKeys) return 0;
    const float rate = static_cast<float>(times_.size() - 1) / length;
    for (size_t key = 0; key < times_.size(); ++key) {
      if (std::abs((times_[key] - times_.front()) * rate - static_cast<float>(key)) > 0.25F)
        return 0;
    }
    return rate;
  }

  std::vector<float> times_;
  Kind kind_;
  float keys_per_second_;
};

}  // namespace sinew

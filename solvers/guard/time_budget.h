// The time that a pose, a target or a root has had in which to move. It is a token bucket of
// seconds: time that one update did not use is kept for the next, up to `catch_up_seconds`. Input
// that is held, late or lost therefore passes when it catches up, and the mean speed is still
// bounded.
#pragma once

#include <algorithm>
#include <string>

#include "solvers/core/compiler.h"
#include "solvers/guard/guard_rules.h"

namespace sinew {

class TimeBudget {
 public:
  struct Interval {
    LaneMask timed;  // They were checked on their last update too.
    Rows<float> seconds;
    Rows<float> spent;
  };

  TimeBudget(const std::string& key, const GuardRules& rules, Compiler& compiler)
      : catch_up_seconds_(rules.catch_up_seconds),
        credit_(compiler.AddColumn(key + "credit", ColumnKind::kState, kUntracked)) {}

  Interval Begin(const BatchView& batch, LaneMask checked) const {
    Interval interval = {.seconds = batch.dt};
    for (const size_t lane : checked) {
      const float credit = batch[credit_].Get(lane);
      if (credit < 0) continue;
      interval.timed |= LaneMask::Only(lane);
      interval.seconds.row[0][lane] += credit;
    }
    return interval;
  }

  // The bucket starts full, since the first input may have come late.
  void End(const BatchView& batch, LaneMask checked, const Interval& interval) const {
    for (const size_t lane : batch.live - checked) batch[credit_].Set(lane, kUntracked);
    for (const size_t lane : checked - interval.timed) batch[credit_].Set(lane, catch_up_seconds_);
    for (const size_t lane : interval.timed) {
      const float left = interval.seconds.Get(lane) - interval.spent.Get(lane);
      batch[credit_].Set(lane, left > 0 ? std::min(left, catch_up_seconds_) : 0);
    }
  }

 private:
  static constexpr float kUntracked = -1;

  float catch_up_seconds_;
  Column<float> credit_;  // Seconds, on top of the next dt.
};

}  // namespace sinew

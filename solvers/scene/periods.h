// The update periods that a scene's sessions have, and the empty lanes that those can cost.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <vector>

#include "sinew/engine/limits.h"
#include "solvers/math/rows.h"

namespace sinew {

// A period of p sorts a rig's sessions into p cohorts, each of which can end in a batch that has
// only one. Limits count these lanes, and not the ones in use, so that no change of level or of id
// can take a scene past one.
constexpr uint64_t MostLanes(uint64_t sessions, uint64_t cohorts) {
  return (sessions + (kLanes - 1) * std::min(sessions, cohorts)) / kLanes * kLanes;
}

constexpr uint64_t CohortsOfAllPeriods(const Limits& limits) {
  return limits.update_period * (limits.update_period + 1) / 2;
}

// Counts the users of each period.
class Periods {
 public:
  bool Has(uint32_t period) const { return period < users_.size() && users_[period] > 0; }
  // The sum of the periods that have users.
  uint64_t cohorts() const { return cohorts_; }

  void Add(uint32_t period) {
    if (period >= users_.size()) users_.resize(period + 1);
    if (users_[period]++ == 0) cohorts_ += period;
  }

  void Remove(uint32_t period) {
    assert(Has(period) && "each Remove undoes one Add");
    if (--users_[period] == 0) cohorts_ -= period;
  }

 private:
  std::vector<uint32_t> users_;
  uint64_t cohorts_ = 0;
};

}  // namespace sinew

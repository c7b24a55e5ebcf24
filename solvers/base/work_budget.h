// Work that is counted as it is done, against a limit. No clock is read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "solvers/base/limits.h"
#include "solvers/base/problems.h"

namespace sinew {

class WorkBudget {
 public:
  // `outcome` says what becomes of the work that is refused, and then the mend.
  WorkBudget(std::string_view name, uint64_t limit, std::string_view outcome)
      : name_(name), limit_(limit), outcome_(outcome) {}

  bool exceeded() const { return spent_ > limit_; }
  void Renew() { spent_ = 0; }

  // False, after an error, if `work` takes it past the limit. Nothing more may be spent then.
  bool Spend(uint64_t work, const Path& path, Problems& problems) {
    spent_ += work;
    if (exceeded()) Report(path, problems);
    return !exceeded();
  }

 private:
  void Report(const Path& path, Problems& problems) const {
    problems.Error(code::kLimitExceeded, path,
                   "the work so far, " + std::to_string(spent_) + ", is over " +
                       DescribeLimit(name_, limit_) + ", so " + std::string(outcome_));
  }

  std::string_view name_;
  uint64_t limit_;
  std::string_view outcome_;
  uint64_t spent_ = 0;
};

}  // namespace sinew

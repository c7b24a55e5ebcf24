// Collects what is wrong with a rig or a tick, so that all of it is reported at once.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "sinew/v1/problem.pb.h"
#include "solvers/base/path.h"
#include "solvers/base/problem_code.h"

namespace sinew {

class Problems {
 public:
  // Past `most` problems it only counts them.
  explicit Problems(uint64_t most) : most_(most) {}

  // A message gives the cause, then the mend.
  void Error(ProblemCode code, const Path& path, std::string message);
  void Warning(ProblemCode code, const Path& path, std::string message);
  // Whether `count` is within the limit called `name`; an error if not.
  bool WithinLimit(uint64_t count, uint64_t limit, std::string_view name, const Path& path);

  // The session that the next problems concern; 0 for none.
  void set_session(uint64_t session) { session_ = session; }
  // Compare it before and after a check to learn whether that passed.
  uint64_t error_count() const { return error_count_; }
  // Searching for a near name is slow, so only the first problems that are listed get one.
  bool wants_suggestions() const { return list_.size() < most_ && list_.size() < 32; }

  // Returns the list, and starts a new one.
  std::vector<v1::Problem> Take();

 private:
  void Add(v1::Problem::Severity severity, ProblemCode code, const Path& path, std::string message);

  uint64_t most_;
  uint64_t session_ = 0;
  uint64_t error_count_ = 0;
  uint64_t unlisted_ = 0;
  std::vector<v1::Problem> list_;
};

// INVALID_ARGUMENT with a line for each error, if there is one.
absl::Status ErrorsAsStatus(const std::vector<v1::Problem>& problems);

}  // namespace sinew

#include "solvers/base/problems.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "solvers/base/limits.h"
#include "solvers/base/text.h"

namespace sinew {
namespace {

v1::Problem MakeProblem(v1::Problem::Severity severity, ProblemCode code, std::string message) {
  v1::Problem problem;
  problem.set_severity(severity);
  problem.set_code(std::string(code.name));
  problem.set_message(std::move(message));
  return problem;
}

}  // namespace

void Problems::Error(ProblemCode code, const Path& path, std::string message) {
  ++error_count_;
  Add(v1::Problem::SEVERITY_ERROR, code, path, std::move(message));
}

void Problems::Warning(ProblemCode code, const Path& path, std::string message) {
  Add(v1::Problem::SEVERITY_WARNING, code, path, std::move(message));
}

bool Problems::WithinLimit(uint64_t count, uint64_t limit, std::string_view name,
                           const Path& path) {
  if (count <= limit) return true;
  Error(code::kLimitExceeded, path,
        absl::StrFormat("%d is over %s; use fewer", count, DescribeLimit(name, limit)));
  return false;
}

void Problems::Add(v1::Problem::Severity severity, ProblemCode code, const Path& path,
                   std::string message) {
  if (list_.size() >= most_) {
    ++unlisted_;
    return;
  }
  v1::Problem& problem = list_.emplace_back(MakeProblem(severity, code, std::move(message)));
  problem.set_path(path.ToString());
  problem.set_session(session_);
}

std::vector<v1::Problem> Problems::Take() {
  if (unlisted_ > 0) {
    list_.push_back(MakeProblem(
        error_count_ > 0 ? v1::Problem::SEVERITY_ERROR : v1::Problem::SEVERITY_WARNING,
        code::kLimitExceeded,
        absl::StrFormat("%d more problems are past %s, and are not listed; mend these first",
                        unlisted_, DescribeLimit("problems", most_))));
  }
  session_ = error_count_ = unlisted_ = 0;
  return std::exchange(list_, {});
}

absl::Status ErrorsAsStatus(const std::vector<v1::Problem>& problems) {
  std::string lines;
  for (const v1::Problem& problem : problems) {
    if (problem.severity() != v1::Problem::SEVERITY_ERROR) continue;
    absl::StrAppend(&lines, lines.empty() ? "" : "\n", ToLine(problem));
  }
  return lines.empty() ? absl::OkStatus() : absl::InvalidArgumentError(lines);
}

}  // namespace sinew

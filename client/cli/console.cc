#include "client/cli/console.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "solvers/core/text.h"

namespace sinew::cli {

absl::Status Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return absl::OkStatus();
  }
  return absl::DataLossError("file-access: <stdout>: cannot write it: " +
                             std::generic_category().message(errno));
}

std::string ToLines(const ProblemList& problems) {
  std::string lines;
  for (const v1::Problem& problem : problems) {
    const bool warning = problem.severity() == v1::Problem::SEVERITY_WARNING;
    absl::StrAppend(&lines, warning ? "warning: " : "error: ", ToLine(problem), "\n");
  }
  return lines;
}

void Warn(const ProblemList& problems) { std::cerr << ToLines(problems); }

int Finish(const absl::Status& status) {
  Warn(ProblemsOf(status));
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace sinew::cli

#include "solvers/base/text.h"

#include "absl/strings/str_cat.h"

namespace sinew {

std::string ToLine(const v1::Problem& problem) {
  return absl::StrCat(problem.code(), ": ", problem.path(), problem.path().empty() ? "" : ": ",
                      problem.message());
}

}  // namespace sinew

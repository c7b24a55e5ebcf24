// The setting that `parameter` and `look_at_range` share.
#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "solvers/base/values.h"

namespace sinew {

// Reads the divisor, and adds it to `label` unless it is 1.
template <typename Message>
float ReadNormalizeBy(const Message& message, const Path& path, Problems& problems,
                      std::string& label) {
  if (!message.has_normalize_by()) return 1;
  const Path at = path.Field("normalize_by");
  const float divisor = ReadFloat(message.normalize_by(), kFloatRange, at, problems);
  if (divisor == 0) {
    problems.Error(code::kOutOfRange, at,
                   "nothing can be divided by 0; give the value that should yield 1");
  }
  if (divisor != 1) absl::StrAppend(&label, " / ", divisor);
  return divisor;
}

}  // namespace sinew

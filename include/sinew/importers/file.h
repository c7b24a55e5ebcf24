// What the readers of files take, and how they report.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/v1/problem.pb.h"

namespace sinew {

// A reader that refuses a file returns INVALID_ARGUMENT, with a line for each problem:
// `CODE: FILE:LINE: PATH: cause; fix`. One that accepts it lists its warnings.
using ProblemList = std::vector<v1::Problem>;

inline constexpr size_t kMaxFileBytes = size_t{1} << 30;

struct File {
  std::string name;  // What problems call it.
  std::string bytes;
};

// The path "-" is standard input.
absl::StatusOr<File> ReadFile(const std::string& path, size_t max_bytes = kMaxFileBytes);

}  // namespace sinew

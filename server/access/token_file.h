// The file of --tokens. Each line is `TOKEN TENANT read-only` or `TOKEN TENANT read-write`.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace sinew {

struct TokenEntry {
  std::string token;
  std::string tenant;
  bool may_write = false;
};

// An error names the line, and repeats nothing that is on it.
absl::StatusOr<std::vector<TokenEntry>> ParseTokenFile(absl::string_view text);

}  // namespace sinew

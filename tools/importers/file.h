// Whole files, in and out.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace sinew {

inline constexpr size_t kMaxFileBytes = size_t{1} << 30;

struct File {
  std::string name;  // What problems call it.
  std::string bytes;
  bool transcoded = false;  // It is in UTF-8 now, whatever encoding it declares.
};

// The path "-" is standard input.
absl::StatusOr<File> ReadFile(const std::string& path, size_t max_bytes = kMaxFileBytes);

// If it fails, a file that was at `path` is unchanged.
absl::Status WriteFile(const std::string& path, std::string_view bytes);

// Such as ".glb", in lower case. Empty if there is none.
std::string ExtensionOf(const std::string& path);

}  // namespace sinew

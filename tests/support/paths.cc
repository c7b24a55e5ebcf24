#include "tests/support/paths.h"

namespace sinew {

std::filesystem::path InCheckout(const std::string& path) {
  return std::filesystem::path(SINEW_SOURCE_DIR) / path;
}

std::filesystem::path InBuild(const std::string& path) {
  return std::filesystem::path(SINEW_BINARY_DIR) / path;
}

}  // namespace sinew

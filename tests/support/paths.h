// Where tests find the checkout, the programs that were built from it, and the public model files.
#pragma once

#include <filesystem>
#include <string>

namespace sinew {

std::filesystem::path InCheckout(const std::string& path = "");
std::filesystem::path InBuild(const std::string& path);

// Such as "sinewd".
inline std::string ProgramPath(const std::string& name) { return InBuild("bin/" + name); }

// It may be absent, and the test then reports a skip.
inline std::filesystem::path AssetPath(const std::string& name = "") {
  return InCheckout("../shared/assets") / name;
}

}  // namespace sinew

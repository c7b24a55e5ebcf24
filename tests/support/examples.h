// The scenario files in examples/.
#pragma once

#include <filesystem>
#include <set>

namespace sinew::test {

enum class Demos : bool { kLeftOut, kIncluded };

// Those that the built-in types can play. The demos are long.
inline std::set<std::filesystem::path> ExampleScenarios(const std::filesystem::path& source,
                                                        Demos demos) {
  std::set<std::filesystem::path> paths;
  for (const auto& file : std::filesystem::recursive_directory_iterator(source / "examples")) {
    const std::filesystem::path folder = file.path().parent_path().filename();
    const bool other =
        folder == "browser" || folder == "conformance" || folder == "custom" || folder == "node";
    const bool wanted = folder == "demos" ? demos == Demos::kIncluded : !other;
    if (wanted && file.path().extension() == ".json") paths.insert(file.path());
  }
  return paths;
}

}  // namespace sinew::test

// The scenario files in examples/.
#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace sinew::test {

enum class Demos : bool { kLeftOut, kIncluded };

// Those that the built-in types can play. The demos are long.
inline std::set<std::filesystem::path> ExampleScenarios(const std::filesystem::path& source,
                                                        Demos demos) {
  std::set<std::filesystem::path> paths;
  std::set<std::string> others = {"browser", "conformance", "custom", "game", "node"};
  if (demos == Demos::kLeftOut) others.insert("demos");
  for (std::filesystem::recursive_directory_iterator file(source / "examples"), end; file != end;
       ++file) {
    if (others.contains(file->path().filename())) file.disable_recursion_pending();
    if (file->path().extension() == ".json") paths.insert(file->path());
  }
  return paths;
}

}  // namespace sinew::test

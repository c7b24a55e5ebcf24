// The two files that the page may write: the rig's, which is that of `-o`, and a scenario beside
// it.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "tools/viewer/options.h"

namespace sinew::viewer {

// "hero.scenario.json" for "hero.json". Empty without `-o`.
std::string ScenarioOutput(const Options& options);

// Stands for what the file holds. Empty if there is no such file.
std::string FingerprintOf(const std::string& path);

// Writes `path` only if its fingerprint is `expected`, which is how a page says what it has agreed
// to replace. Any thread may call it.
absl::Status ReplaceFile(const std::string& path, const std::string& expected,
                         std::string_view bytes);

}  // namespace sinew::viewer

#include "tools/viewer/output_files.h"

#include <filesystem>
#include <functional>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "solvers/format/quote.h"
#include "tools/importers/file.h"

namespace sinew::viewer {

std::string ScenarioOutput(const Options& options) {
  if (options.save_to.empty()) return "";
  return std::filesystem::path(options.save_to).replace_extension(".scenario.json");
}

std::string FingerprintOf(const std::string& path) {
  if (std::error_code unknown; !std::filesystem::exists(path, unknown) && !unknown) return "";
  const absl::StatusOr<File> file = ReadFile(path);
  return file.ok() ? absl::StrCat(std::hash<std::string>()(file->bytes)) : "unreadable";
}

absl::Status ReplaceFile(const std::string& path, const std::string& expected,
                         std::string_view bytes) {
  if (path.empty()) {
    return absl::FailedPreconditionError("missing: give `sinew view` a file to save to, with -o");
  }
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  if (FingerprintOf(path) != expected) {
    return absl::AbortedError(absl::StrCat("conflict: ", Printable(path),
                                           " has just changed, and was left alone; save again"));
  }
  return WriteFile(path, bytes);
}

}  // namespace sinew::viewer

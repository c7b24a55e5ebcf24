// How far long work has come.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "tools/importers/progress.h"

namespace sinew::cli {

// One line of standard error, if that is a terminal. The cursor is left at its start, so that
// whatever is printed meanwhile takes its place.
class ProgressDisplay {
 public:
  ProgressDisplay();
  ~ProgressDisplay() { Clear(); }

  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

  // Call it as often as you like: it asks for `line` a few times a second at most.
  void Show(absl::FunctionRef<std::string()> line);
  void Clear();

 private:
  const bool on_terminal_;
  std::optional<std::chrono::steady_clock::time_point> shown_;
};

// While one exists, an import of this thread that takes over half a second shows its step and time.
class ImportDisplay {
 public:
  ImportDisplay() : progress_([this](std::string_view step) { Show(step); }) {}

 private:
  void Show(std::string_view step);

  ProgressDisplay display_;
  std::optional<std::chrono::steady_clock::time_point> start_;
  ImportProgress progress_;
};

}  // namespace sinew::cli

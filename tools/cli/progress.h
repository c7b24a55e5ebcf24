// How far long work has come.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"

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

}  // namespace sinew::cli

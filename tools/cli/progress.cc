#include "tools/cli/progress.h"

#include <unistd.h>

#include <iostream>
#include <utility>

#include "absl/strings/str_format.h"

namespace sinew::cli {
namespace {

constexpr const char* kEraseLine = "\x1b[K";
constexpr std::chrono::milliseconds kBetweenShows(200);

}  // namespace

ProgressDisplay::ProgressDisplay() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressDisplay::Show(absl::FunctionRef<std::string()> line) {
  if (!on_terminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (shown_ && now < *shown_ + kBetweenShows) return;
  shown_ = now;
  std::cerr << kEraseLine + line() + '\r';
}

void ProgressDisplay::Clear() {
  if (std::exchange(shown_, std::nullopt)) std::cerr << kEraseLine;
}

void ImportDisplay::Show(std::string_view step) {
  if (step.empty()) {
    start_.reset();
    return display_.Clear();
  }
  const auto now = std::chrono::steady_clock::now();
  if (!start_) start_ = now;
  const double seconds = std::chrono::duration<double>(now - *start_).count();
  if (seconds < 0.5) return;
  display_.Show([&] { return absl::StrFormat("%s: %.0f s", std::string(step), seconds); });
}

}  // namespace sinew::cli

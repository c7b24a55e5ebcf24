#include "tools/cli/interruption.h"

#include <atomic>

namespace sinew::cli {
namespace {

std::atomic<bool> stop_requested;

}  // namespace

Interruption::Interruption() {
  stop_requested = false;
  struct sigaction action = {};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &previous_[i]);
    // As under nohup.
    if (previous_[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &action, nullptr);
  }
}

Interruption::~Interruption() {
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
}

bool Interruption::Requested() const { return stop_requested; }

}  // namespace sinew::cli

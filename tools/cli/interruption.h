// Lets a command clean up after Ctrl-C.
#pragma once

#include <array>
#include <csignal>

namespace sinew::cli {

// While one exists, SIGINT, SIGTERM, SIGHUP and SIGPIPE only ask the program to stop. The same
// signal a second time ends it.
class Interruption {
 public:
  Interruption();
  ~Interruption();

  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  bool Requested() const;

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

  std::array<struct sigaction, kSignals.size()> previous_{};
};

}  // namespace sinew::cli

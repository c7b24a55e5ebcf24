// Several real servers, and the store that they share.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "tests/server_fixture/fixture.h"
#include "tests/support/certificates.h"
#include "tests/support/workspace.h"

namespace sinew::test {

// A sinewd whose drain is short.
class Sinewd : public ServerProcess {
 public:
  explicit Sinewd(std::vector<std::string> flags, const ProcessOptions& options = {});

  Client client(const std::string& token = "") const;
  // Sends SIGTERM, and gives the log.
  std::string Drain(int expected_exit_code = 0);
  // In bytes: the most that the process has had in memory.
  uint64_t PeakMemory() const;
};

// A Redis on loopback that wants a password and TLS.
class Redis {
 public:
  static bool IsInstalled() { return IsOnPath("redis-server"); }
  explicit Redis(const std::vector<std::string>& settings = {});

  // What a server needs to use it.
  std::vector<std::string> Flags() const;
  void Signal(int signal) { process_->Signal(signal); }

 private:
  Authority authority_;
  std::string port_;
  std::optional<Process> process_;
};

// The lines of a server's log that are of `event`.
int CountEvents(const std::string& log, const std::string& event);

// Sends ticks `first` to `last` of `script`, counted from 1. Each must give the engine's own frame.
void ExpectToStep(const Client& client, const std::vector<v1::Tick>& script, size_t first,
                  size_t last);

}  // namespace sinew::test

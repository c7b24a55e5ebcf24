// A real HAProxy on loopback, with the configuration in deploy/.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/client/cpp/held_port.h"
#include "tests/support/process.h"

namespace sinew::test {

class Proxy {
 public:
  using Settings = std::map<std::string, std::string>;

  struct Slot {
    int id;
    std::string address;
    std::string metrics_address;
  };

  // Empty if it is not installed.
  static std::string FindProgram();

  // `settings` are the configuration's other variables.
  Proxy(const std::vector<Slot>& slots, Settings settings);

  const std::string& address() const { return port_.address(); }
  // Waits until its checks have passed on `count` servers and no more, of which `full` have no
  // room.
  bool AwaitServers(int count, int full = 0) const;
  // Waits until its table has `count` scenes.
  bool AwaitScenes(int count) const;

 private:
  std::string Page() const;

  HeldPort port_;
  HeldPort metrics_port_;
  std::optional<Process> process_;
};

}  // namespace sinew::test

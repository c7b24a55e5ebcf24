// The command line of an example program.
#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "sinew/client/client_options.h"

namespace sinew::demo {

// A number from 1 to `most`.
struct Count {
  int* value;
  int most;
};

struct Flag {
  const char* name;
  const char* help;
  std::variant<Count, bool*, std::string*> value;
};

struct Servers {
  std::vector<std::string> addresses;  // At least one.
  ClientOptions access;
};

// Reads `flags`, up to `most_servers` of --server, and the flags of `sinew` for TLS and tokens.
// After --help or a mistake, it exits.
Servers ReadArguments(int argc, char** argv, const char* description, int most_servers,
                      std::span<const Flag> flags);

// Reports `status` if it is an error, and returns the exit code for it.
int Finish(const absl::Status& status);

}  // namespace sinew::demo

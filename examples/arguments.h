// The command line of an example program.
#pragma once

#include <span>
#include <string>
#include <variant>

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
  std::variant<Count, std::string*> value;
};

struct ServerAccess {
  std::string address;
  ClientOptions access;
};

// Reads `flags`, --server, and the flags of `sinew` for TLS and tokens.
// After --help or a mistake, it exits.
ServerAccess ReadArguments(int argc, char** argv, const char* description,
                           std::span<const Flag> flags);

// Reports `status` if it is an error, and returns the exit code for it.
int Finish(const absl::Status& status);

}  // namespace sinew::demo

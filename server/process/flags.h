// sinewd's command line and environment.
#pragma once

#include <optional>

#include "sinew/server/options.h"

namespace sinew {

// Gives an exit code if the program is to end: after help, the version or an error.
std::optional<int> ReadFlags(int argc, const char* const* argv, ServerOptions& options);

}  // namespace sinew

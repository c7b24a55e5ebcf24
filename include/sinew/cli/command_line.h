// The `sinew` program, as a library.
#pragma once

#include "sinew/engine/registry.h"

namespace sinew {

// Runs the command that the arguments name, and returns the exit code. Call it from a `main` of
// your own to check and run rigs that use your own `types`.
int RunCommandLine(int argc, const char* const* argv, const Registry& types = BuiltInTypes());

}  // namespace sinew

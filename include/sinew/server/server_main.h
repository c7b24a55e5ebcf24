// The whole of sinewd, for a `main` of your own.
#pragma once

#include "sinew/engine/registry.h"

namespace sinew {

// Reads sinewd's flags, serves until SIGINT or a drain by SIGTERM, and returns the exit code. Call
// it before starting any thread, since it takes over those signals. It also tunes malloc, and
// takes over the logs of gRPC and protobuf, so do not call absl::InitializeLog yourself.
int ServerMain(int argc, const char* const* argv, const Registry& types = BuiltInTypes());

// The settings for speed that ServerMain makes for the whole process, before it starts a thread.
void TuneProcess();

}  // namespace sinew

// The server keeps scenes in memory and steps them for its clients. A call comes by gRPC or by
// web/, enters service/, is authenticated by access/ and counted by admission/, and lives in
// calls/. A worker of scheduling/ parses its tick with transport/ and steps its scene in scenes/.
// The server decides only whether, when and where a tick runs, never its result. As it drains, it
// leaves its scenes in a store/. server.cc owns all these parts.
#pragma once

#include "server/scheduling/clock.h"
#include "sinew/server/server.h"

namespace sinew {

// Server::Start, with a clock that must outlive the server.
absl::StatusOr<std::unique_ptr<Server>> StartServer(const ServerOptions& options,
                                                    ServerClock& clock);

}  // namespace sinew

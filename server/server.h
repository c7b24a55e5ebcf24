// The server keeps scenes in memory and steps them for gRPC clients. A tick arrives in calls/, is
// authenticated by access/, reserves its memory in admission/ and is parsed by transport/. A worker
// from scheduling/ then steps its scene in scenes/, and the frame goes back the same way. Nothing
// here changes a result: the server decides only whether a tick runs, when, and on which thread.
// server.cc owns all the parts, and Maintenance does their periodic work.
#pragma once

#include "server/scheduling/clock.h"
#include "sinew/server/server.h"

namespace sinew {

// Server::Start, with a clock that must outlive the server.
absl::StatusOr<std::unique_ptr<Server>> StartServer(const ServerOptions& options,
                                                    ServerClock& clock);

}  // namespace sinew

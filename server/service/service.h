// service/ implements the methods of IkService. Each authenticates its caller, counts the call
// against a limit, and starts one of the reactors in calls/. Messages cross gRPC as raw bytes.
#pragma once

#include <grpcpp/impl/service_type.h>

#include "server/access/authenticator.h"
#include "server/calls/stream_call.h"
#include "server/calls/watch_set.h"

namespace sinew {

std::unique_ptr<grpc::Service> MakeIkService(Runtime runtime, const Authenticator& authenticator,
                                             SceneDirectory& scenes, StreamSet& streams,
                                             WatchSet& watches);

}  // namespace sinew

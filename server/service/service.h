// calls/ implements IkService on gRPC's callback API, with one reactor for each kind of call:
// UnaryCall, StreamCall and WatchCall. gRPC's threads admit calls and hand over bytes, and the
// workers parse, solve and serialise. The TickRouter takes a tick to its scene, from either source.
#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "server/access/authenticator.h"
#include "server/calls/stream_call.h"
#include "server/calls/watch_set.h"

namespace sinew {

std::unique_ptr<grpc::Service> MakeIkService(Runtime runtime, const Authenticator& authenticator,
                                             SceneTable& scenes, StreamSet& streams,
                                             WatchSet& watches);

}  // namespace sinew

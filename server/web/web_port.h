// web/ serves the service by gRPC-Web and Connect, over http/. A WebCall checks a request's host,
// origin and token, and only then takes its body. It hands the message to service/ as gRPC would,
// and frames the answers. protocol.h has the two wire formats, and transcode.h turns JSON and
// base64 into protobuf's bytes and back.
#pragma once

#include <memory>

#include "server/access/access.h"
#include "server/http/http_server.h"
#include "server/service/service.h"

namespace sinew {

// Null if the options ask for no such port.
absl::StatusOr<std::unique_ptr<HttpServer>> OpenWebPort(Runtime runtime, const Access& access,
                                                        Service& service);

}  // namespace sinew

// A RawCall by gRPC-Web or Connect.
#pragma once

#include "tests/server_fixture/raw_call.h"

namespace sinew::test {

std::unique_ptr<RawCall::Transport> MakeWebTransport(const Endpoint& endpoint,
                                                     const std::string& method,
                                                     const CallSettings& settings);

// The error that Connect's JSON describes.
absl::Status FromConnectError(const std::string& json);

}  // namespace sinew::test

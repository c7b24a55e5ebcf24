// Many scenes' streams on one thread. Link Sinew::client and gRPC::grpc++.
#pragma once

#include "client/cpp/raw_streams.h"

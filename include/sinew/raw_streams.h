// Many scenes' streams on one thread. Find gRPC, and link gRPC::grpc++ beside Sinew::client.
#pragma once

#include "client/cpp/raw_streams.h"

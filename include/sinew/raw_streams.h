// Many scenes' streams on one thread. Find gRPC, and link gRPC::grpc++ beside Sinew::client.
#pragma once

#include "sinew/client/raw_streams.h"

// The service as gRPC sees it.
#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "server/service/service.h"

namespace sinew {

std::unique_ptr<grpc::Service> MakeGrpcService(Service& service);

}  // namespace sinew

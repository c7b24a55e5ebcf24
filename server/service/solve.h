#pragma once

#include <memory>

#include "server/calls/unary_call.h"
#include "sinew/v1/service.pb.h"

namespace sinew {

// Runs the scenario and answers `call`. It yields to other setup work between slices.
void StartSolve(Runtime runtime, std::shared_ptr<const v1::SolveRequest> request,
                std::shared_ptr<UnaryCall> call);

}  // namespace sinew

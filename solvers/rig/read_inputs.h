// Checks what a rig lets its sessions give besides poses and targets, and declares the columns.
#pragma once

#include "sinew/v1/rig.pb.h"
#include "solvers/core/compiler.h"

namespace sinew {

// Parameters, tags, the controller and the aimer.
void ReadInputs(const v1::Rig& rig, const Path& path, Compiler& compiler);

}  // namespace sinew

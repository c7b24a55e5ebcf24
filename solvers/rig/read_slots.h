// Checks the defaults and modifiers of a rig's slots.
#pragma once

#include "sinew/v1/rig.pb.h"
#include "solvers/core/compiler.h"

namespace sinew {

// It comes after ReadInputs, and before any stage names a slot.
void ReadSlots(const v1::Rig& rig, const Path& path, Compiler& compiler);

}  // namespace sinew

// The one list of built-in processors and solvers.
#pragma once

#include "sinew/engine/registry.h"

namespace sinew {

// Copy it to add types of your own.
const Registry& BuiltInTypes();

}  // namespace sinew

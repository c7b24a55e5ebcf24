// Reads the settings that all the tips of a Chain message share.
#pragma once

#include "sinew/v1/solvers.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/ik/chain/chain_kernel.h"

namespace sinew {

ChainSettings ReadChainSettings(const v1::Chain& chain, const Path& path, const Compiler& compiler);

}  // namespace sinew

// Which joints a Chain message names, and what is wrong with its list of them.
#pragma once

#include <string>
#include <vector>

#include "sinew/v1/solvers.pb.h"
#include "solvers/core/compiler.h"

namespace sinew {

struct ChainFault {
  ProblemCode code;
  int joint;  // The entry at fault. Removing it mends all but a wrong order.
  std::string cause;
};

// The faults of `chain.joints`. It needs only the schema's skeleton and names.
std::vector<ChainFault> FindChainFaults(const v1::Chain& chain, const Schema& schema);

// What would mend `fault`, in words.
std::string MendOf(const ChainFault& fault);

// The joints that reach with `tip`, base first, with the chain's own entries in place of the rig's.
// It does not say that they move. None after an error, which is reported at `tip_path` if it is the
// tip's.
std::vector<Joint> ReadChainJoints(const v1::Chain& chain, BoneIndex tip, const Path& path,
                                   const Path& tip_path, Compiler& compiler);

// Reports the list's faults, and the entries' own. False if there is any error.
bool CheckChainEntries(const v1::Chain& chain, const Path& path, const Compiler& compiler);

}  // namespace sinew

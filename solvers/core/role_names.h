#pragma once

#include <string>
#include <vector>

namespace sinew {

// The humanoid roles of VRM 1.0: the trunk from the hips up, then each side.
const std::vector<std::string>& RoleNames();

}  // namespace sinew

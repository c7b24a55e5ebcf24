// A take as BVH.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "tools/exporter/take.h"

namespace sinew {

// BVH has no rest rotations and no scales. So its zero pose is the rig's rest pose, its rotations
// are from that pose, and a joint that slides, or is stretched, gets position channels. It has one
// frame time, so a take with several is resampled. Several performers hang from one root.
absl::StatusOr<std::string> ToBvh(const Take& take);

}  // namespace sinew

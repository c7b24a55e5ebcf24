// Finds the bones of a hand's fingers.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "sinew/v1/rig.pb.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew {

// The bones below `hand` by their roles less the side, such as "IndexProximal". A name says which
// finger a bone is in, and the hierarchy says which joint, since no two conventions count alike. A
// finger of fewer than three bones has the roles nearest the palm.
std::map<std::string, size_t> FindFingers(const v1::Rig& rig, const RestSkeleton& skeleton,
                                          size_t hand);

}  // namespace sinew

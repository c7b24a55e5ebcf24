// The checksum of a session's pose. It is a part of the API: recordings hold it, and clients of one
// version compare it with servers of another.
#pragma once

#include "solvers/scene/batch.h"

namespace sinew {

// Of each lane's output pose and world root. None is 0.
Rows<uint64_t> PoseChecksums(const Schema& schema, const CacheLine* batch);

// Frame.checksum is the sum of these, so it does not depend on any order.
constexpr uint64_t PartOfSceneChecksum(uint64_t id, uint64_t checksum) {
  return Scrambled(Scrambled(id) + checksum);
}

}  // namespace sinew

// Recast's usual pipeline, from triangles to one tile of a navigation mesh.
#pragma once

#include <DetourNavMesh.h>

#include <memory>

#include "sinew/v1/ground.pb.h"

namespace sinew::station {

using NavMesh = std::unique_ptr<dtNavMesh, decltype(&dtFreeNavMesh)>;

// For people who keep `clearance` from every wall and drop. Null if Recast fails.
NavMesh BuildNavMesh(const v1::Ground::Mesh& mesh, float clearance);

}  // namespace sinew::station

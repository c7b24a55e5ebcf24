// Tells a body from what it holds and wears, by shape alone, since names are no guide.
//
// The meshes fall into connected pieces. A piece that goes all the way round the core of a part is
// body, and such pieces give each part its bounds. Any other piece is a prop if it is large and
// much of it is out of those bounds, as a sword, a shield, a cape or a tail is. Eyes, buckles and
// plates of armour stay.
#pragma once

#include <vector>

#include "tools/importers/hitboxes/body_mesh.h"
#include "tools/importers/hitboxes/body_parts.h"

namespace sinew {

// The triangles that are no props. None if no piece goes round any part.
std::vector<BodyMesh::Triangle> TrianglesOfBody(const BodyMesh& mesh, const BodyParts& body);

}  // namespace sinew

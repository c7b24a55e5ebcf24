// Fits a hitbox to each part of a humanoid's mesh, in the rest pose.
//
// body_parts.h gives each bone to a part, and props.h drops what the body only holds or wears. Each
// triangle that is left is cut where one part's skin weights give way to another's. outline_fit.h
// then fits a capsule and a box to each part's surface, and the better of the two is kept.
#pragma once

#include "sinew/importers/rig.h"
#include "tools/importers/hitboxes/body_mesh.h"

namespace sinew {

// Fills in Rig.mesh_hitboxes, if the rig has a humanoid's roles. A skeleton is of use without its
// mesh, so a mesh that cannot be read draws only a warning.
void FitMeshHitboxes(const BodyMeshReader& read_mesh, const ImportOptions& options,
                     ImportedRig& imported);

}  // namespace sinew

// A glTF's meshes, skinned or hung on bones, in the rest pose.
#pragma once

#include <vector>

#include "tools/importers/gltf/gltf.h"
#include "tools/importers/hitboxes/body_mesh.h"
#include "tools/importers/model.h"

namespace sinew {

// `imported` is what RigFromNodes made of `nodes`.
BodyMeshReader GltfBodyReader(GltfDocument document, std::vector<ModelNode> nodes,
                              const ImportedRig& imported);

}  // namespace sinew

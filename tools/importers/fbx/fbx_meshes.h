// An FBX's meshes and skins, as a GLB's.
#pragma once

#include <assimp/scene.h>

#include "tools/importers/fbx/fbx_skeleton.h"
#include "tools/importers/gltf/glb_writer.h"

namespace sinew {

// `glb` has the skeleton's nodes. A vertex keeps its four heaviest joints. A material keeps its
// diffuse colour, or its diffuse texture if that is a PNG or a JPEG inside the file.
void WriteFbxMeshes(const aiScene& scene, const FbxSkeleton& skeleton, GlbWriter& glb);

}  // namespace sinew

// An FBX's takes, as a GLB's animations.
#pragma once

#include <assimp/scene.h>

#include <string>
#include <vector>

#include "tools/importers/fbx/fbx_skeleton.h"
#include "tools/importers/gltf/glb_writer.h"

namespace sinew {

// Each starts at 0, and has linear keys. Mixamo calls every take "mixamo.com", so such a take is
// called `file_stem`. Returns what such keys may have lost, as a warning for each kind of loss.
std::vector<std::string> WriteFbxTakes(const aiScene& scene, const FbxSkeleton& skeleton,
                                       const std::string& file_stem, GlbWriter& glb);

}  // namespace sinew

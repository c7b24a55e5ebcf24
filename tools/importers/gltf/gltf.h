// Skeletons, skins and clips from glTF 2.0 and VRM, and ground from a level's meshes.
//
// The readers walk the JSON tree themselves, and check each value that they use. A glTF library
// would load the whole model, and so refuse a good skeleton for a compressed mesh or an absent
// image. Here the nodes come from the JSON alone, and gltf_buffers.h loads a buffer only when a
// skin, a chosen clip or a mesh needs it. Only a level's meshes and a humanoid's are read.
#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/importers/clips/clip_choice.h"
#include "tools/importers/file.h"
#include "tools/importers/hitboxes/body_mesh.h"
#include "tools/importers/json/json.h"
#include "tools/importers/model.h"

namespace sinew {

struct GltfDocument {
  JsonValue json;
  std::string_view binary;  // A GLB's chunk, as a view into the file. Empty if there is none.
};

bool IsGlb(const File& file);
// `file` is a GLB, or else JSON.
absl::StatusOr<GltfDocument> ParseGltf(const File& file);

// Every node, at its own index.
absl::StatusOr<std::vector<ModelNode>> ReadGltfNodes(const JsonValue& document,
                                                     std::string_view file);

// The joints of every skin are joints for RigFromNodes. `file` is what problems call the document.
// If it has meshes, `read_mesh` is set, and can be called for as long as its binary chunk lasts.
absl::StatusOr<ImportedRig> ImportGltf(GltfDocument document, std::string_view file,
                                       ClipChoice& choice, BodyMeshReader& read_mesh);

// The same, from the binary container.
absl::StatusOr<ImportedRig> ImportGlb(const File& file, ClipChoice& choice,
                                      BodyMeshReader& read_mesh);

}  // namespace sinew

// Skeletons, skins and clips from glTF 2.0 and VRM. No mesh or image is read.
#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/importers/clips/clip_choice.h"
#include "tools/importers/file.h"
#include "tools/importers/json/json.h"
#include "tools/importers/model.h"

namespace sinew {

// Every node, at its own index.
absl::StatusOr<std::vector<ModelNode>> ReadGltfNodes(const JsonValue& document,
                                                     std::string_view file);

// The joints of every skin are joints for RigFromNodes. `file` is what problems call the document.
absl::StatusOr<ImportedRig> ImportGltf(const JsonValue& document, std::string_view file,
                                       ClipChoice& choice, std::string_view glb_binary = {});

// The same, from the binary container.
bool IsGlb(const File& file);
absl::StatusOr<ImportedRig> ImportGlb(const File& file, ClipChoice& choice);

// Views into the file.
struct GlbChunks {
  std::string_view json;
  std::string_view binary;  // Empty if there is none.
};

absl::StatusOr<GlbChunks> SplitGlb(const File& file);

}  // namespace sinew

// What a glTF keeps in its buffers for a skeleton: clips, and the skins' bind matrices.
#pragma once

#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "tools/importers/clips/clip_choice.h"
#include "tools/importers/json/json.h"
#include "tools/importers/model.h"

namespace sinew {

// Marks the nodes that any clip moves, chosen or not.
void MarkAnimatedNodes(const JsonValue& document, std::span<ModelNode> nodes);

// `imported` has the bones of those nodes. Without the file of a buffer, what needs it is left out
// with a warning, unless clips were asked for by name.
absl::Status ReadGltfMotion(const JsonValue& document, std::string_view glb_binary,
                            ClipChoice& choice, ImportedRig& imported);

}  // namespace sinew

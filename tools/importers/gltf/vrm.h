// The humanoid metadata of VRM 0.x, VRM 1.0 and VRM animations, which are glTF with an extension.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tools/importers/json/json.h"
#include "tools/importers/model.h"

namespace sinew {

struct VrmHumanoid {
  std::string version;   // "0.x", "1.0" or "animation".
  double forward_z = 1;  // Up is +Y in all.
  ProblemList warnings;  // One for each entry that was left out.
};

// Gives `nodes` their roles, by VRM 1.0's names. Returns nothing if the document has no such list.
std::optional<VrmHumanoid> ReadVrmHumanoid(const JsonValue& document, std::string_view file,
                                           std::span<ModelNode> nodes);

// A VRM animation keeps each expression's weight, and the gaze, in a node that is no bone. This
// makes their channels morph weights, which only count toward a clip's length.
void LeaveOutVrmFace(JsonValue& document);

}  // namespace sinew

// The humanoid metadata of VRM 0.x and 1.0, which are glTF with an extension.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tools/importers/json/json.h"
#include "tools/importers/model.h"

namespace sinew {

struct VrmHumanoid {
  std::string version;   // "0.x" or "1.0".
  double forward_z = 1;  // Up is +Y in both.
  ProblemList warnings;  // One for each entry that was left out.
};

// Gives `nodes` their roles, by VRM 1.0's names. Returns nothing if the document has no such list.
std::optional<VrmHumanoid> ReadVrmHumanoid(const JsonValue& document, std::string_view file,
                                           std::span<ModelNode> nodes);

}  // namespace sinew

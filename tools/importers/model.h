// A model's hierarchy, as every importer hands it over, and the rig that is made from it.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/importers/rig.h"
#include "tools/importers/refusal.h"

namespace sinew {

// One node of a model's hierarchy, as its file has it.
struct ModelNode {
  std::string name;  // It may be empty, or repeated.
  std::string path;  // Its place in the file, for problems.
  std::optional<size_t> parent;
  v1::Transform rest;
  std::vector<double> matrix;  // The 16 numbers that `rest` was made from, if it was.
  bool is_joint = false;
  bool is_animated = false;
  bool sheared = false;  // `rest` only comes near the file's matrix.
  std::string role;      // If the file states one.
};

// The joints, the animated nodes and every node above those, depth first; with no joints, all.
// Nodes keep their names. Node 7 becomes "node_7" if it has none, and "arm_7" if a joint, or an
// earlier node of its own sort, is "arm" too. Parents that form a cycle are refused.
absl::StatusOr<ImportedRig> RigFromNodes(std::span<const ModelNode> nodes, std::string_view file);

}  // namespace sinew

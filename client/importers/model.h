// What every importer makes, and the steps that they share.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/importers/refusal.h"
#include "sinew/v1/rig.pb.h"

namespace sinew {

struct ImportedRig {
  std::string file;
  v1::Rig rig;
  ProblemList warnings;  // What the import had to change or leave out.
};

// One node of a model's hierarchy, as its file has it.
struct ModelNode {
  std::string name;  // It may be empty, or repeated.
  std::string path;  // Its place in the file, for problems.
  std::optional<size_t> parent;
  v1::Transform rest;
  bool is_joint = false;
  bool sheared = false;  // `rest` only comes near the file's matrix.
};

// The joints and every node above or between them, depth first; with no joints, all the nodes.
// Nodes keep their names. Node 7 becomes "node_7" if it has none, and "arm_7" if a joint, or an
// earlier node of its own sort, is "arm" too. Parents that form a cycle are refused.
absl::StatusOr<ImportedRig> RigFromNodes(std::span<const ModelNode> nodes, std::string_view file);

}  // namespace sinew

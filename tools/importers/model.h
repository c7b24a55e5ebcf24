// What every importer makes, and the steps that they share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/engine/limits.h"
#include "sinew/v1/rig.pb.h"
#include "tools/importers/refusal.h"

namespace sinew {

// What the user says about a file. It wins over what the importer finds.
struct ImportOptions {
  double scale = 1;                          // Multiplies every length.
  double metres_per_unit = 1;                // What lengths are meant to be in, once scaled.
  bool find_roles = true;                    // If false, the rig has only `roles`.
  std::map<std::string, std::string> roles;  // The bone for each role. "" takes the role away.
  std::optional<v1::Vec3> forward;
  std::optional<v1::Vec3> up;
  std::optional<std::vector<std::string>> clips;  // By name. Without the list, all of them.
  std::vector<std::string> clip_files;            // Further files, for their clips.
  bool in_place = false;                          // Takes the travel out of each clip.
  uint64_t max_keys = Limits().clip_keys;
};

// Only a model and motion capture have their roles guessed.
enum class RigSource : uint8_t { kRig, kModel, kMotionCapture, kRobot };

struct ImportedRig {
  std::string file;
  v1::Rig rig;
  ProblemList warnings;  // What the import had to change or leave out.
  RigSource source = RigSource::kRig;
  std::vector<std::string> notes;           // What it chose, as lines for a person.
  std::vector<std::string> bones_of_nodes;  // For each of a model's nodes; empty if it is no bone.
};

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

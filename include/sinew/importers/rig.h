// A rig from a model or a rig file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/engine/limits.h"
#include "sinew/importers/file.h"
#include "sinew/v1/rig.pb.h"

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
  bool face_z = false;                            // Turns it to face +Z, with +Y up.
  uint64_t max_keys = Limits().clip_keys;
  uint64_t max_triangles = 4'000'000;  // Hitboxes are not fitted to a larger mesh.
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

// `path` is a glTF, VRM, FBX, BVH or URDF model, a Rig as JSON or binary protobuf, "-" for standard
// input, or "builtin:mannequin". A scenario is refused.
absl::StatusOr<ImportedRig> ReadRig(const std::string& path, const ImportOptions& options = {});

}  // namespace sinew

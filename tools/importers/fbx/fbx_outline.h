// The top two levels of an FBX's records, which tell what assimp does not: whether the file is
// whole, and which of its models are joints.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/importers/file.h"

namespace sinew {

// FBX's word for any node of the scene.
struct FbxModel {
  enum class Kind : uint8_t { kJoint, kCameraOrLight, kOther };

  std::string name;
  Kind kind = Kind::kOther;
};

struct FbxOutline {
  std::vector<FbxModel> models;
  // The file, with each model named by its index in `models`. assimp tells nodes by their names, so
  // it would mix up the curves of a mesh and a joint that are both called "Head".
  std::string numbered;
  ProblemList warnings;
};

bool StartsAsFbx(std::string_view bytes);

// Refuses a file that is cut off, is no FBX, or is older than FBX 7.1.
absl::StatusOr<FbxOutline> OutlineFbx(const File& file);

}  // namespace sinew

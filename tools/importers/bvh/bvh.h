// Skeletons and motion from BVH.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "sinew/v1/geometry.pb.h"
#include "tools/importers/clips/clip_choice.h"
#include "tools/importers/file.h"
#include "tools/importers/model.h"

namespace sinew {

// By its name, or else by how it starts.
bool IsBvh(const File& file);

// The bones keep BVH's frames, so the file's rotations are their local rotations as they are. The
// End Site of "Head" becomes a bone "Head_end". At rest a humanoid stands on height 0 with its legs
// straight down; anything else is in the zero pose. The motion is a clip, named for the file.
absl::StatusOr<ImportedRig> ImportBvh(const File& file, ClipChoice& choice);

struct BvhFrame {
  v1::Transform root;  // The first joint's travel along the floor. It does not turn.
  v1::Pose pose;       // Every bone's rotation and translation, less that travel.
};

struct BvhMotion {
  double frame_seconds = 0;
  std::vector<BvhFrame> frames;
};

// For the rig that the file gives when it is imported with the same `scale`.
absl::StatusOr<BvhMotion> ReadBvhMotion(const File& file, double scale = 1);

}  // namespace sinew

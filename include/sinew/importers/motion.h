// Motion capture as poses to send, one for each frame.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "sinew/importers/file.h"
#include "sinew/v1/geometry.pb.h"

namespace sinew {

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

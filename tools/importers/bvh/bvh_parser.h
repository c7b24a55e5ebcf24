// The syntax of BVH.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/importers/file.h"

namespace sinew {

struct BvhChannel {
  bool rotates = false;  // In degrees. Otherwise it is a position.
  uint8_t axis = 0;
  size_t column = 0;  // In a frame.
};

// A ROOT, a JOINT or an End Site.
struct BvhJoint {
  std::string name;
  int line = 0;
  std::optional<size_t> parent;
  Eigen::Vector3d offset = Eigen::Vector3d::Zero();
  std::vector<BvhChannel> channels;
};

struct BvhFile {
  std::vector<BvhJoint> joints;  // Depth first.
  size_t columns = 0;
  size_t frames = 0;
  double frame_seconds = 0;
  std::vector<double> values;  // Frame by frame.
};

inline constexpr size_t kMaxBvhJoints = 2048;
inline constexpr size_t kMaxBvhJointFrames = 20'000'000;  // Joints times frames.

absl::StatusOr<BvhFile> ParseBvh(const File& file);

}  // namespace sinew
